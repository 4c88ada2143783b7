#pragma once

#include <tiffio.h>

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "io/input/data_file.hpp"

namespace halocline::tiff {

/// libtiff's handle on a file. It is at one directory, the tags of one image, at a time. libtiff prints
/// nothing: each failure is an Error with its message. Only one thread may use this at a time.
class TiffFile {
 public:
  /// Starts at the first directory. `file` must outlive this.
  explicit TiffFile(const DataFile& file);

  const DataFile& file() const { return file_; }
  TIFF* handle() const { return handle_.get(); }

  /// The directory's offset in the file.
  Index directory() const { return directory_; }

  /// Returns false, and stays, if this is the last.
  bool go_to_next_directory();

  /// Takes the same time wherever the directory is.
  void go_to(Index directory);

  /// `Value` must be the type that libtiff has for the tag.
  template <class Value>
  Value number(std::uint32_t tag, Value if_absent) const {
    Value value{};
    return TIFFGetField(handle(), tag, &value) == 1 ? value : if_absent;
  }

  /// Empty if the tag is absent, or is no text.
  std::string text(std::uint32_t tag) const;

  /// Fills `bytes` from a strip or tile, with numbers in this processor's byte order. Returns what is wrong
  /// with it, if anything.
  std::optional<std::string> decode(std::uint32_t chunk, std::span<std::byte> bytes) const;

 private:
  /// Follows each attempt to read a directory.
  void arrive(bool has_succeeded);

  const DataFile& file_;
  std::unique_ptr<TIFF, decltype(&TIFFCleanup)> handle_;  ///< TIFFCleanup leaves the descriptor open.
  Index directory_ = 0;
};

}  // namespace halocline::tiff
