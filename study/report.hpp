#pragma once

#include <optional>
#include <set>

#include "study/results.hpp"
#include "study/scaling_model.hpp"

namespace halocline {

/// A reason not to take a row at face value.
enum class Flag {
  projected,
  shared_gpu,
  shared_core,
  superlinear,
  wide_spread,
  incomplete,
  mixed_case,
  mixed_build,
  mixed_hardware,
  wrong_checksum,
};

/// One rank count, measured or projected. Times are those of stepping, on the slowest rank.
struct ReportRow {
  int ranks = 0;
  std::optional<int> nodes;  ///< Unknown in a projection whose calibration does not know nodes.
  int gpus = 0;
  int threads_per_rank = 0;
  std::vector<Index> cells;
  Index steps = 0;
  Index stages = 0;
  int repeats = 0;
  double seconds = 0;  ///< The median.
  double least_seconds = 0;
  double most_seconds = 0;
  double halo_seconds = 0;
  std::optional<double> model_seconds;
  double speedup = 1;
  double efficiency = 1;
  std::string checksum;
  std::string hardware;
  std::set<Flag> flags;

  double cell_count() const;
  double cell_updates_per_second() const { return cell_count() * static_cast<double>(steps) / seconds; }
  double gpu_hours() const { return gpus * seconds / 3600; }
  double core_hours() const { return seconds / 3600 * ranks * threads_per_rank; }
  double spread() const { return (most_seconds - least_seconds) / seconds; }
};

/// The efficiency that allocation proposals commonly ask for.
inline constexpr double good_efficiency = 0.7;

/// Repeats that differ by more than this, as a fraction of their median, are flagged.
inline constexpr double widest_spread = 0.2;

struct Report {
  Study study;
  std::string build;
  std::vector<ReportRow> rows;  ///< By rising rank count. The first is the baseline.
  std::vector<PointResults> unfinished;
  Network network;
  std::optional<int> ranks_per_node;  ///< In the projections. Empty if the calibration does not know nodes.
  std::string calibrated_route;

  bool has(Flag flag) const;

  /// The row with the most ranks whose efficiency is above `good_efficiency`, among either the projected or
  /// the measured rows. Null if there is none.
  const ReportRow* largest_efficient(bool projected) const;
};

/// The measured rows, from the points with a finished run.
Report make_report(const Study& study, const std::vector<PointResults>& points);

/// Sets each row's `model_seconds` from the scaling model. With `most_ranks`, also adds projected rows,
/// doubling the rank count each time until it reaches that. Their nodes hold `ranks_per_node`, or else as
/// many as the study asked of Slurm, or else as many as the fullest measured node.
void apply_model(Report& report, const Calibration& calibration, const Network& network,
                 std::optional<int> ranks_per_node, std::optional<int> most_ranks);

}  // namespace halocline
