#pragma once

#include "kernels/cells/tally.hpp"
#include "kernels/cuda/runtime.hpp"

namespace halocline::cuda {

inline constexpr int most_measuring_blocks = 1024;

/// Where the thread blocks of a measurement leave their tallies for the host.
class TallyMemory {
 public:
  Tally* data() const { return reinterpret_cast<Tally*>(memory_.get()); }

 private:
  Memory memory_ = allocate(most_measuring_blocks * sizeof(Tally), MemoryKind::staging);
};

}  // namespace halocline::cuda
