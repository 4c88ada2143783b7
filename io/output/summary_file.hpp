#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/attributes.hpp"
#include "core/run_settings.hpp"
#include "io/output/run_record.hpp"
#include "mpi/placement.hpp"

namespace halocline {

/// "done", "interrupted", "diverged" or "failed".
std::string_view status_of(StopReason reason);

/// How a run ended.
struct Outcome {
  StopReason reason = StopReason::end;
  std::string failure;  ///< The error's message, with StopReason::invalid_data.
  Clock clock;
  Index stages = 0;
  std::string scheme;
  double dt = 0;
  std::optional<std::uint64_t> checksum;  ///< Empty if the state is not finite.
  InputChecksums inputs;
  Attributes results;  ///< The model's own keys. A dot nests them, as in "error.l2".
  Timings timings;
  Index3 blocks{};
  int fused_steps = 1;
  HaloReport halos;
};

/// The rate that a run prints, in which each stage updates every cell.
double cell_stages_per_second(const Grid& grid, const Timings& timings);

void write_summary(const std::filesystem::path& path, const RunSettings& setup, const Placement& placement,
                   const Outcome& outcome);

/// What a resume needs from the summary of an earlier run.
struct PastSummary {
  bool done = false;
  bool steady = false;
  Clock clock;
  Index stages = 0;
  std::optional<std::uint64_t> checksum;
  InputChecksums inputs;
  std::optional<std::uint64_t> case_checksum;  ///< Empty in the summaries of early releases.
  Timings timings;
};

/// Returns nothing if the file is missing or is not a valid summary.
std::optional<PastSummary> read_past_summary(const std::filesystem::path& path);

}  // namespace halocline
