#pragma once

#include <algorithm>
#include <optional>

namespace halocline {

/// How a run's snapshots and checkpoints stand, which says how long it would need to stop.
struct WriteProgress {
  std::optional<double> longest_seconds{};  ///< Of the files that are finished.
  int unfinished = 0;
  double seconds_so_far = 0;  ///< Of the file that is being written.

  void add_finished(double seconds) { longest_seconds = std::max(longest_seconds.value_or(0), seconds); }

  void merge(const WriteProgress& other) {
    if (other.longest_seconds) add_finished(*other.longest_seconds);
    unfinished = std::max(unfinished, other.unfinished);
    seconds_so_far = std::max(seconds_so_far, other.seconds_so_far);
  }
};

}  // namespace halocline
