#include "io/input/raw_array.hpp"

#include <utility>

namespace halocline {
namespace {

/// Reading this many unwanted bytes costs about as much as another system call.
constexpr Index widest_bridged_gap = 2048;
constexpr Index most_bytes_per_read = Index{1} << 20;

/// The end of the rows from `first` on that are worth one read. Rows and their starts are in bytes.
std::size_t end_of_near_rows(const std::vector<Index>& starts, std::size_t first, Index row_bytes) {
  std::size_t end = first + 1;
  while (end < starts.size() && starts[end] - starts[end - 1] - row_bytes <= widest_bridged_gap &&
         starts[end] + row_bytes - starts[first] <= most_bytes_per_read)
    ++end;
  return end;
}

}  // namespace

void RawArray::read(const DataFile& file, const ArrayPart& part, std::span<double> values) const {
  ArrayPart first_column = part;
  const Index row_length = shape.empty() ? 1 : std::exchange(first_column.count.back(), 1);
  const Index row_bytes = row_length * type.bytes;
  std::vector<Index> starts = positions_in(shape, first_column);
  for (Index& start : starts) start = offset + start * type.bytes;

  std::vector<std::byte> bytes;
  for (std::size_t first = 0, end = 0; first < starts.size(); first = end) {
    end = end_of_near_rows(starts, first, row_bytes);
    bytes.resize(starts[end - 1] + row_bytes - starts[first]);
    file.read(starts[first], bytes);
    for (std::size_t row = first; row < end; ++row)
      type.convert(&bytes[starts[row] - starts[first]], values.subspan(row * row_length, row_length));
  }
}

std::vector<Index> positions_in(const std::vector<Index>& shape, const ArrayPart& part) {
  std::vector<Index> positions{0};
  for (std::size_t dimension = 0; dimension < shape.size(); ++dimension) {
    std::vector<Index> finer;
    finer.reserve(positions.size() * part.count[dimension]);
    for (const Index position : positions) {
      for (Index step = 0; step < part.count[dimension]; ++step)
        finer.push_back(position * shape[dimension] + part.start[dimension] + step);
    }
    positions = std::move(finer);
  }
  return positions;
}

}  // namespace halocline
