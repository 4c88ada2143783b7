#include "io/input/data_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <vector>

namespace halocline {

DataFile::DataFile(const std::filesystem::path& path)
    : path_(path),
      file_(path, O_RDONLY),
      size_(static_cast<Index>(file_.size_if_still_named().value_or(0))) {}

bool DataFile::is_unchanged() const {
  return file_.size_if_still_named() == static_cast<std::uintmax_t>(size_);
}

void DataFile::read(Index offset, std::span<std::byte> bytes) const {
  if (file_.read_at(offset, bytes) < bytes.size())
    refuse_as_damaged(fmt::format("it ends before byte {}", offset + std::ssize(bytes)));
}

std::uint64_t DataFile::read_unsigned(Index offset, int bytes, bool is_big_endian) const {
  std::vector<std::byte> digits(bytes);
  read(offset, digits);
  if (!is_big_endian) std::ranges::reverse(digits);
  std::uint64_t value = 0;
  for (const std::byte digit : digits) value = value << CHAR_BIT | std::to_integer<std::uint64_t>(digit);
  return value;
}

void DataFile::refuse(std::string_view complaint) const {
  throw Error(fmt::format("'{}' {}", path_.string(), complaint));
}

void DataFile::refuse_as_damaged(std::string_view evidence) const {
  refuse(fmt::format("is damaged or cut short: {}; copy or write it again", evidence));
}

}  // namespace halocline
