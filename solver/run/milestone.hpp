#pragma once

#include <filesystem>
#include <vector>

#include "core/grid.hpp"
#include "io/case/case_request.hpp"

namespace halocline {

/// A state that an earlier start of the run has recorded in a snapshot, a checkpoint or its summary.
struct Milestone {
  Clock clock;
  std::uint64_t checksum = 0;
  OutputTimes times;      ///< Of the case that ran up to here. A resume may have changed them since.
  bool ends_run = false;  ///< Whether the run was done here, and thus wrote a row.
};

/// How a run came to the state that it resumes from.
struct RunSoFar {
  std::vector<Milestone> milestones;         ///< In the order of their steps. The last is that state.
  std::vector<std::filesystem::path> files;  ///< For each, the file with its state. Empty if there is none.
  Index stages = 0;
  bool is_from_older_release = false;
};

/// Whether a run takes only seconds to compute again, even on a CPU. This is judged by its work and not by
/// the wall clock, so that a resume does the same on any machine.
inline bool is_quick_to_repeat(const Grid& grid, Index stages) {
  constexpr double most_updates = 0x1p32;
  constexpr Index overhead_in_cells = 4096;
  return static_cast<double>(grid.cell_count() + overhead_in_cells) * static_cast<double>(stages) <=
         most_updates;
}

}  // namespace halocline
