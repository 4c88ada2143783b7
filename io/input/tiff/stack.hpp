#pragma once

#include <memory>
#include <span>

#include "io/input/tiff/chunk_cache.hpp"
#include "io/input/tiff/stack_description.hpp"

namespace halocline::tiff {

/// The pages of an open TIFF file. Any thread may read from it.
class Stack {
 public:
  /// All who have a file open at the same time share one stack, and so its decoded chunks.
  static std::shared_ptr<const Stack> open(const std::filesystem::path& path);

  explicit Stack(const std::filesystem::path& path);

  const DataFile& file() const { return file_; }
  const PageList& list() const { return list_; }

  /// Its dimensions account for every page.
  const StackDescription& description() const { return description_; }

  /// Reads a part of a page, given as its rows and then its columns.
  void read(Index page_number, const ArrayPart& part, std::span<double> values) const;

 private:
  /// Settles what it means if the description counts other pages than there are directories.
  void reconcile_page_counts();

  Index raw_page_bytes() const { return list_.format.height * list_.format.row_bytes(list_.format.width); }
  void read_from_chunks(Index page_number, const ArrayPart& part, std::span<double> values) const;

  DataFile file_;
  TiffFile tiff_;
  PageList list_;
  StackDescription description_;
  mutable ChunkCache cache_;
};

}  // namespace halocline::tiff
