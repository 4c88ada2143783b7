#include "io/output/file_shares.hpp"

#include <algorithm>
#include <numeric>

#include "core/grid.hpp"
#include "core/tiling.hpp"

namespace halocline {

FileShares::FileShares(const Index3& counts, std::vector<Box> blocks, Precision precision, Index page_bytes)
    : counts_(counts),
      blocks_(std::move(blocks)),
      precision_(precision),
      page_bytes_(page_bytes),
      shares_(blocks_.size()) {
  std::vector<int> ranks(blocks_.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::sort(ranks, {}, [&](int rank) { return global_index(blocks_[rank].lower, counts_); });
  first_rank_ = ranks.front();
  // A rank with a small block also writes for those that follow it.
  const Index least_values = 2 * page_bytes_ / value_bytes();
  Stretch* share = &shares_[first_rank_];
  for (const int rank : ranks) {
    if (share->size() >= least_values) share = &(shares_[rank] = {share->end, share->end});
    share->end += blocks_[rank].volume();
  }
}

std::vector<Stretch> FileShares::written_bytes(int rank, Index offset) const {
  const Index bytes = field_bytes();
  const Index last_page = std::max<Index>(bytes - (offset + bytes) % page_bytes_, 0);
  const auto page_from = [&](Index value) {
    return std::min(round_up(offset + value * value_bytes(), page_bytes_) - offset, last_page);
  };
  std::vector<Stretch> stretches{{page_from(shares_[rank].begin), page_from(shares_[rank].end)}};
  if (rank == first_rank_) stretches = {{0, stretches.front().end}, {last_page, bytes}};
  std::erase_if(stretches, [](const Stretch& stretch) { return stretch.size() == 0; });
  return stretches;
}

std::vector<Stretch> FileShares::held_values(int rank) const {
  const Stretch& share = shares_[rank];
  if (share.size() == 0) return {};
  const Index values = product(counts_);
  const Index page_values = page_bytes_ / value_bytes();
  std::vector<Stretch> stretches{{share.begin, std::min(share.end + page_values, values)}};
  if (rank == first_rank_ && stretches.front().end < values)
    stretches.push_back({values - page_values, values});
  return stretches;
}

std::vector<Box> FileShares::boxes_of(Stretch values) const {
  std::vector<Box> boxes;
  while (values.size() > 0) {
    const Index row = values.begin / counts_[0];
    const Index3 first{values.begin % counts_[0], row % counts_[1], row / counts_[1]};
    // From within a row, a box reaches only to that row's end, and likewise from within a plane.
    Box room{first, counts_};
    if (first[0] > 0) room.upper[1] = first[1] + 1;
    if (first[0] > 0 || first[1] > 0) room.upper[2] = first[2] + 1;
    values.begin += boxes.emplace_back(first_slab(room, values.size())).volume();
  }
  return boxes;
}

}  // namespace halocline
