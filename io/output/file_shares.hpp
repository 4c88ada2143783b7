#pragma once

#include <vector>

#include "core/box.hpp"
#include "core/precision.hpp"

namespace halocline {

/// A half-open range of a field's values or bytes, counted in the order of the file.
struct Stretch {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }
  bool contains(const Stretch& other) const { return begin <= other.begin && other.end <= end; }
};

/// Divides the writing of one field among the ranks, so that each writes a long stretch of the file.
///
/// The ranks' blocks interleave in the file row by row. Writing them in place would be slow on Lustre, and
/// could lose data on NFS, whose clients may write back a whole page when a part of it has changed. So a
/// rank's share is made of whole pages. It has about the size of the rank's block, and lies as near to that
/// as it can. The pages at the two ends also hold other things, so the first rank takes both.
class FileShares {
 public:
  /// The largest unit in which Linux caches a file, where memory has pages of 4 KiB.
  static constexpr Index default_page_bytes = Index{2} << 20;

  /// `blocks` has each rank's part of a field of `counts` values.
  FileShares(const Index3& counts, std::vector<Box> blocks, Precision precision,
             Index page_bytes = default_page_bytes);

  const Box& block(int rank) const { return blocks_[rank]; }
  Precision precision() const { return precision_; }
  Index value_bytes() const { return static_cast<Index>(bytes_per_value(precision_)); }
  Index field_bytes() const { return product(counts_) * value_bytes(); }

  /// The bytes of the field that a rank writes, if the field starts `offset` bytes into its file. They may
  /// begin and end within a value.
  std::vector<Stretch> written_bytes(int rank, Index offset) const;

  /// The values that a rank must hold. Whatever the offset, each stretch that it writes lies in one of these.
  std::vector<Stretch> held_values(int rank) const;

  /// The boxes that make up some values, in order. Each is itself one stretch of the file.
  std::vector<Box> boxes_of(Stretch values) const;

 private:
  Index3 counts_;
  std::vector<Box> blocks_;
  Precision precision_;
  Index page_bytes_;
  int first_rank_ = 0;           ///< Whose block has the field's first value.
  std::vector<Stretch> shares_;  ///< Each rank's values, before their ends are moved up to those of pages.
};

}  // namespace halocline
