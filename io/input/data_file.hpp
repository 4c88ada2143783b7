#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "core/index.hpp"
#include "io/files.hpp"

namespace halocline {

/// An input file of known size, of which any thread may read any bytes.
class DataFile {
 public:
  explicit DataFile(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  int descriptor() const { return file_.descriptor(); }

  /// When it was opened.
  Index size() const { return size_; }

  /// Whether the path still leads to this file, and its size is the same.
  bool is_unchanged() const;

  /// Fills all of `bytes`, or throws Error.
  void read(Index offset, std::span<std::byte> bytes) const;

  /// An unsigned integer of up to 8 bytes.
  std::uint64_t read_unsigned(Index offset, int bytes, bool is_big_endian) const;

  /// Throws Error with "'/data/a.npy' " and the complaint.
  [[noreturn]] void refuse(std::string_view complaint) const;

  /// The same for a file that breaks the rules of its format.
  [[noreturn]] void refuse_as_damaged(std::string_view evidence) const;

 private:
  std::filesystem::path path_;
  OpenFile file_;
  Index size_;
};

}  // namespace halocline
