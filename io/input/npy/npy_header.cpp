#include "io/input/npy/npy_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <limits>

#include "io/input/npy/header_dictionary.hpp"

namespace halocline::npy {
namespace {

constexpr std::uint64_t newest_version = 3;
constexpr Index longest_dictionary = Index{1} << 20;

/// Returns the dictionary's text, and sets `end` to the offset after it.
std::string read_dictionary_text(const DataFile& file, Index& end) {
  constexpr Index version_offset = signature.size();
  constexpr Index length_offset = version_offset + 2;
  const std::uint64_t major = file.read_unsigned(version_offset, 1, false);
  const std::uint64_t minor = file.read_unsigned(version_offset + 1, 1, false);
  if (major < 1 || major > newest_version || minor != 0) {
    file.refuse(fmt::format("has version {}.{} of the .npy format; save it in one from 1.0 to {}.0", major,
                            minor, newest_version));
  }
  const int length_bytes = major == 1 ? 2 : 4;
  const auto length = static_cast<Index>(file.read_unsigned(length_offset, length_bytes, false));
  if (length > longest_dictionary)
    file.refuse_as_damaged(fmt::format("its header claims to be {} bytes long", length));
  std::string text(length, '\0');
  file.read(length_offset + length_bytes, std::as_writable_bytes(std::span(text)));
  end = length_offset + length_bytes + length;
  return text;
}

std::optional<NumberKind> kind_of_letter(char letter) {
  switch (letter) {
    case 'b':
      return NumberKind::boolean;
    case 'u':
      return NumberKind::unsigned_integer;
    case 'i':
      return NumberKind::signed_integer;
    case 'f':
      return NumberKind::real;
    default:
      return {};
  }
}

std::string_view complaint_about_letter(char letter) {
  switch (letter) {
    case 'O':
      return "holds Python objects; save an array of numbers, as from a.astype(float)";
    case 'c':
      return "holds complex numbers; save real ones, as from a.real or abs(a)";
    case 'S':
    case 'U':
      return "holds strings; save an array of numbers, as from a.astype(float)";
    case 'M':
    case 'm':
      return "holds dates or durations; save an array of numbers, as from a.astype(float)";
    default:
      return "holds no booleans, integers or reals of up to 64 bits; save it as a.astype(float)";
  }
}

/// Of a code such as "<f8": the byte order, a letter for the kind, and the number of bytes.
NumberType parse_type(const DataFile& file, std::string_view code) {
  const char foreign_order = std::endian::native == std::endian::little ? '>' : '<';
  NumberType type{.is_swapped = code.starts_with(foreign_order)};
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  if (code.empty()) file.refuse_as_damaged("its header names no type");
  const char* const end = code.data() + code.size();
  const auto [stop, status] = std::from_chars(code.data() + 1, end, type.bytes);
  const std::optional<NumberKind> kind = kind_of_letter(code.front());
  type.kind = kind.value_or(type.kind);
  if (!kind || status != std::errc() || stop != end || !type.is_readable())
    file.refuse(complaint_about_letter(code.front()));
  return type;
}

Index count_data_bytes(const DataFile& file, const Header& header) {
  Index bytes = header.type.bytes;
  for (const Index length : header.shape) {
    if (length > std::numeric_limits<Index>::max() / bytes)
      file.refuse_as_damaged(fmt::format("no file can hold its shape, [{}]", fmt::join(header.shape, ", ")));
    bytes *= std::max<Index>(length, 1);
  }
  return std::ranges::count(header.shape, 0) > 0 ? 0 : bytes;
}

}  // namespace

Header read_header(const DataFile& file) {
  Header header;
  const HeaderDictionary dictionary = parse_dictionary(file, read_dictionary_text(file, header.data_offset));
  header.type = parse_type(file, dictionary.type_code);
  header.shape = dictionary.shape;
  header.is_fortran_order = dictionary.is_fortran_order;
  header.data_bytes = count_data_bytes(file, header);
  if (const Index present = file.size() - header.data_offset; present < header.data_bytes) {
    file.refuse_as_damaged(fmt::format("its shape, [{}], needs {} bytes of values, but it has {}",
                                       fmt::join(header.shape, ", "), header.data_bytes, present));
  }
  return header;
}

}  // namespace halocline::npy
