#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/case.hpp"
#include "io/history_file.hpp"
#include "io/snapshot_header.hpp"
#include "mpi/placement.hpp"

namespace halocline {

enum class StopReason { end, steady, signal, wall_time, non_finite };

constexpr bool is_done(StopReason reason) {
  return reason == StopReason::end || reason == StopReason::steady;
}

/// "done", "interrupted" or "diverged".
std::string_view status_of(StopReason reason);

/// How a run ended.
struct Outcome {
  StopReason reason = StopReason::end;
  Clock clock;
  Index stages = 0;
  double dt = 0;
  std::optional<std::uint64_t> checksum;  ///< A field that is not finite has none.
  std::uint64_t initial_checksum = 0;
  std::string input_checksums;
  std::optional<ErrorNorms> errors;
  Timings timings;
  Index3 blocks{};
  int fused_steps = 1;
};

double cell_updates_per_second(const Grid& grid, const Timings& timings);

void write_summary(const std::filesystem::path& path, const Case& setup, const Placement& placement,
                   const Outcome& outcome);

/// What a later start needs from a summary.
struct PastSummary {
  bool done = false;
  bool steady = false;
  Clock clock;
  std::uint64_t initial_checksum = 0;
  std::string input_checksums;
  Timings timings;
};

/// Nothing if the file is missing or is no summary.
std::optional<PastSummary> read_past_summary(const std::filesystem::path& path);

}  // namespace halocline
