// What the summary and the checkpoints both record of a run.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/index.hpp"

namespace halocline {

enum class StopReason { end, steady, signal, wall_time, non_finite, invalid_data };

constexpr bool is_done(StopReason reason) {
  return reason == StopReason::end || reason == StopReason::steady;
}

/// Where a run's time has gone, in seconds, summed over all the times it was started.
struct Timings {
  double setup = 0;
  double stepping = 0;
  double halo_wait = 0;  ///< A part of stepping.
  double output = 0;
  double total = 0;
  Index steps = 0;   ///< The number of steps timed in `stepping`.
  Index stages = 0;  ///< The stages of those steps, and of the rejected ones among them.
};

/// Timings::stages for a file that does not record it: the timed steps' share of all the run's stages.
Index estimate_timed_stages(Index timed_steps, Index steps, Index stages);

/// Checksums of a run's inputs. A resume compares them to detect an input file whose values have changed.
struct InputChecksums {
  std::uint64_t initial = 0;           ///< Of the state at step 0.
  std::vector<std::uint64_t> files{};  ///< Of the other inputs that come from files, in the model's order.
};

/// The form stored in summaries and checkpoints: each checksum is followed by a space.
std::string format_checksums(const std::vector<std::uint64_t>& checksums);
std::vector<std::uint64_t> parse_checksums(const std::string& text);

}  // namespace halocline
