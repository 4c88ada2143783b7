#include "shapes/stl_binary.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <climits>
#include <utility>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "shapes/mesh_builder.hpp"

namespace halocline::shapes {
namespace {

// The header is a title and the count. A record is a normal, three vertices and two spare bytes.
constexpr std::size_t title_bytes = 80;
constexpr std::size_t word_bytes = 4;
constexpr std::size_t header_bytes = title_bytes + word_bytes;
constexpr std::size_t normal_bytes = axis_count * word_bytes;
constexpr std::size_t record_bytes = 50;

std::uint32_t little_endian_word(const char* bytes) {
  std::uint32_t word = 0;
  for (std::size_t byte = 0; byte < word_bytes; ++byte)
    word |= std::uint32_t{static_cast<unsigned char>(bytes[byte])} << (CHAR_BIT * byte);
  return word;
}

template <std::size_t Count>
std::array<char, Count> read_bytes(std::istream& stream) {
  std::array<char, Count> bytes{};
  if (!stream.read(bytes.data(), Count)) throw InputError("it became shorter while it was read; try again");
  return bytes;
}

std::uint32_t read_triangle_count(std::istream& stream) {
  return little_endian_word(&read_bytes<header_bytes>(stream)[title_bytes]);
}

Corners read_record(std::istream& stream) {
  const auto record = read_bytes<record_bytes>(stream);
  Corners corners{};
  std::size_t position = normal_bytes;
  for (Vector3& corner : corners) {
    for (double& coordinate : corner) {
      coordinate = std::bit_cast<float>(little_endian_word(&record[position]));
      position += word_bytes;
    }
  }
  return corners;
}

void check_triangle_count(std::uint32_t count, std::uint64_t size) {
  const std::uint64_t stored = (size - header_bytes) / record_bytes;
  if (count > most_triangles && count > stored) {
    throw InputError(
        fmt::format("it is no STL file: it does not start with 'solid', or is not text, and as a binary one "
                    "it would have {} "
                    "triangles in {} bytes; unpack or convert it, or export it again as STL",
                    count, size));
  }
  if (count > stored) {
    throw InputError(
        fmt::format("it announces {}, but ends before the end of triangle {}; copy or export it again",
                    count_of(count, "triangle"), stored + 1));
  }
  if (count > most_triangles) {
    throw InputError(
        fmt::format("it has {} triangles, and the limit is {}; export it with a coarser tolerance", count,
                    most_triangles));
  }
}

/// Whether the last bytes of a file are further records or a whole further file, rather than padding or a
/// note.
bool holds_more_triangles(std::istream& stream, std::uint64_t bytes) {
  if (bytes < record_bytes) return false;
  if (bytes % record_bytes == 0) {
    const Corners corners = read_record(stream);
    return std::isfinite(length(centroid(corners))) && has_area(corners);
  }
  return bytes > header_bytes && header_bytes + read_triangle_count(stream) * record_bytes <= bytes &&
         (bytes - header_bytes) % record_bytes == 0 && has_area(read_record(stream));
}

}  // namespace

bool fits_binary_stl(std::string_view start, std::uint64_t size) {
  if (start.size() < header_bytes) return false;
  const std::uint32_t count = little_endian_word(&start[title_bytes]);
  return count > 0 && count <= most_triangles && header_bytes + count * record_bytes <= size;
}

Mesh read_binary_stl(std::istream& stream, std::uint64_t size) {
  if (size < header_bytes) {
    throw InputError(fmt::format("it has {}, too few for an STL file; copy or export it again",
                                 count_of(static_cast<Index>(size), "byte")));
  }
  const std::uint32_t count = read_triangle_count(stream);
  check_triangle_count(count, size);
  MeshBuilder builder(count);
  for (std::uint32_t triangle = 0; triangle < count; ++triangle) builder.add(read_record(stream));
  if (holds_more_triangles(stream, size - header_bytes - count * record_bytes)) {
    throw InputError(
        fmt::format("it announces {}, but more follow; export it again, with all bodies in one file",
                    count_of(count, "triangle")));
  }
  return std::move(builder).finish();
}

}  // namespace halocline::shapes
