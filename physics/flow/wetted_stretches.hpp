#pragma once

#include <span>

#include "core/index.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

/// Two cells of the fluid, by their global indices, that are the same or have an open face between them.
struct Passage {
  Index one = 0;
  Index other = 0;
};

/// Numbers the stretches of fluid that some passages join. All ranks get the same numbers, however the
/// passages are distributed over them.
class WettedStretches {
 public:
  /// Collective.
  WettedStretches(const Communicator& communicator, std::span<const Passage> passages);

  std::size_t count() const { return count_; }

  /// For a cell that a passage names.
  std::size_t number_at(Index cell) const;

 private:
  std::vector<Index> cells_;  ///< In rising order.
  std::vector<std::size_t> numbers_;
  std::size_t count_ = 0;
};

}  // namespace halocline
