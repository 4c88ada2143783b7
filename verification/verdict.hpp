#pragma once

#include "mpi/placement.hpp"
#include "verification/result.hpp"

namespace halocline {

/// A rank and its device as text, such as "rank 3 on node07, GPU 1 (NVIDIA H100, GPU-...)".
std::string describe_rank(const Placement& placement, int rank);

/// All ranks' results, and what follows from them.
class Verdict {
 public:
  /// Every rank has run the same checks.
  Verdict(Placement placement, std::vector<CheckResults> by_rank)
      : placement_(std::move(placement)), by_rank_(std::move(by_rank)) {}

  /// Collective.
  static Verdict gather(const Communicator& world, const Placement& placement, const CheckResults& own);

  /// A line for each result beyond its tolerance.
  std::vector<std::string> failures() const;

  /// A line for each card that is over 20% slower at something than the median of the comparable cards:
  /// those of the same model, shared by as many ranks. On the CPU back end, nodes take the place of cards.
  std::vector<std::string> slow_cards() const;

  /// A row for each variant, with the largest error and the median rate over the ranks.
  std::string table() const;

  std::string json() const;

 private:
  Placement placement_;
  std::vector<CheckResults> by_rank_;
};

}  // namespace halocline
