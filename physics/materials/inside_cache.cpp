#include "physics/materials/inside_cache.hpp"

#include <algorithm>
#include <climits>

#include "core/parallel.hpp"

namespace halocline {
namespace {

/// It ends with a spare byte, so that `unpack` may read one ahead.
std::vector<std::uint8_t> pack(const InsideFlags& flags) {
  if (std::ranges::count(flags, 0) == std::ssize(flags)) return {};
  std::vector<std::uint8_t> bits(divide_up(std::ssize(flags), CHAR_BIT) + 1);
  for (std::size_t cell = 0; cell < flags.size(); ++cell)
    bits[cell / CHAR_BIT] |= static_cast<std::uint8_t>(flags[cell] << (cell % CHAR_BIT));
  return bits;
}

constexpr auto flags_of_bytes = [] {
  std::array<std::array<InsideFlags::value_type, CHAR_BIT>, 1U << CHAR_BIT> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned bit = 0; bit < CHAR_BIT; ++bit) table[byte][bit] = (byte >> bit) & 1U;
  }
  return table;
}();

void unpack(const std::uint8_t* bits, std::size_t first, std::span<InsideFlags::value_type> flags) {
  const auto flags_from = [&](std::size_t cell) -> const auto& {
    const unsigned two_bytes = bits[cell / CHAR_BIT] | unsigned{bits[cell / CHAR_BIT + 1]} << CHAR_BIT;
    return flags_of_bytes[static_cast<std::uint8_t>(two_bytes >> (cell % CHAR_BIT))];
  };
  std::size_t done = 0;
  for (; done + CHAR_BIT <= flags.size(); done += CHAR_BIT)
    std::ranges::copy(flags_from(first + done), &flags[done]);
  for (; done < flags.size(); ++done) flags[done] = flags_from(first + done).front();
}

}  // namespace

InsideCache::InsideCache(const Box& grid, Find find)
    : lattice_{grid, stretched_tile(grid, grid.extent(2) > 1 ? Index3{256, 32, 8} : Index3{256, 256, 1})},
      find_(std::move(find)),
      tiles_(grid.volume() <= most_cells ? lattice_.tiles_of(grid).volume() : 0) {}

void InsideCache::prepare(const Box& box) const {
  if (tiles_.empty() || box.empty()) return;
  std::vector<Index3> numbers;
  lattice_.tiles_of(box).for_each_cell([&](const Index3& number) { numbers.push_back(number); });
  for_each_in_parallel(numbers, [&](const Index3& number) { bits_of(number); });
}

InsideFlags InsideCache::contains(const Box& box) const {
  if (tiles_.empty() || box.empty()) return find_(box);
  InsideFlags inside(box.volume());
  lattice_.tiles_of(box).for_each_cell([&](const Index3& number) {
    const std::vector<std::uint8_t>& bits = bits_of(number);
    if (bits.empty()) return;
    const Box cells = lattice_.cells_of(number);
    const Box part = cells.intersection(box);
    for (Index row = 0; row < part.rows(); ++row) {
      const Index3 start = part.row_start(row);
      unpack(bits.data(), cells.offset_of(start),
             std::span(inside).subspan(box.offset_of(start), part.extent(0)));
    }
  });
  return inside;
}

const std::vector<std::uint8_t>& InsideCache::bits_of(const Index3& number) const {
  Tile& tile = tiles_[lattice_.tiles_of(lattice_.whole).offset_of(number)];
  if (tile.is_found) return tile.bits;
  const std::scoped_lock lock(tile.finding);
  if (!tile.is_found) tile.bits = pack(find_(lattice_.cells_of(number)));
  tile.is_found = true;
  return tile.bits;
}

}  // namespace halocline
