#include "study/report.hpp"

#include <numeric>

#include "core/statistics.hpp"
#include "solver/run/layout.hpp"
#include "study/point_case.hpp"

namespace halocline {
namespace {

/// An efficiency between 1 and this is taken as timing noise, and is not flagged as superlinear.
constexpr double superlinear_efficiency = 1.005;

std::vector<double> values_of(const std::vector<RunResult>& runs, double RunResult::*value) {
  std::vector<double> values(runs.size());
  std::ranges::transform(runs, values.begin(), value);
  return values;
}

std::set<Flag> flags_of(const PointResults& point, const RunResult& baseline, StudyKind kind) {
  const RunResult& same_field = kind == StudyKind::strong ? baseline : point.runs.front();
  std::set<Flag> flags;
  if (!point.missing_repeats.empty()) flags.insert(Flag::incomplete);
  for (const RunResult& run : point.runs) {
    if (run.gpus > 0 && run.gpus < run.ranks) flags.insert(Flag::shared_gpu);
    if (run.shares_cores) flags.insert(Flag::shared_core);
    if (!run.ran_point_case) flags.insert(Flag::mixed_case);
    if (run.build != baseline.build) flags.insert(Flag::mixed_build);
    if (run.hardware != baseline.hardware) flags.insert(Flag::mixed_hardware);
    if (run.checksum != same_field.checksum) flags.insert(Flag::wrong_checksum);
  }
  return flags;
}

ReportRow measured_row(const PointResults& point, const RunResult& baseline, StudyKind kind) {
  const RunResult& first = point.runs.front();
  const std::vector<double> seconds = values_of(point.runs, &RunResult::seconds);
  return {.ranks = point.ranks,
          .nodes = first.nodes,
          .gpus = first.gpus,
          .threads_per_rank = first.threads_per_rank,
          .cells = first.cells,
          .steps = first.steps,
          .stages = first.stages,
          .repeats = static_cast<int>(seconds.size()),
          .seconds = median(seconds),
          .least_seconds = std::ranges::min(seconds),
          .most_seconds = std::ranges::max(seconds),
          .halo_seconds = median(values_of(point.runs, &RunResult::halo_seconds)),
          .model_seconds = {},
          .checksum = first.checksum,
          .hardware = first.hardware,
          .flags = flags_of(point, baseline, kind)};
}

/// Appends a row, with its speed-up and efficiency relative to the first. A weak study reports the scaled
/// speed-up: how much more work is done in the same time.
void add_row(Report& report, ReportRow row) {
  const ReportRow& baseline = report.rows.empty() ? row : report.rows.front();
  const double growth = static_cast<double>(row.ranks) / baseline.ranks;
  const double time_ratio = baseline.seconds / row.seconds;
  const bool strong = report.study.kind == StudyKind::strong;
  row.speedup = strong ? time_ratio : time_ratio * growth;
  row.efficiency = strong ? time_ratio / growth : time_ratio;
  if (row.efficiency > superlinear_efficiency) row.flags.insert(Flag::superlinear);
  if (row.spread() > widest_spread) row.flags.insert(Flag::wide_spread);
  report.rows.push_back(std::move(row));
}

/// The most ranks on a measured node. Ranks that shared a card count as one, as a projection shares none.
int fullest_node(const std::vector<ReportRow>& rows) {
  Index most = 1;
  for (const ReportRow& row : rows)
    most = std::max(most, divide_up(row.gpus > 0 ? row.gpus : row.ranks, std::max(row.nodes.value(), 1)));
  return static_cast<int>(most);
}

/// The scaling model's row for ranks on nodes, or nothing if the ranks do not fit on the grid.
std::optional<ReportRow> projected_row(const Report& report, const Calibration& calibration, int ranks,
                                       int node_count) {
  const ReportRow& baseline = report.rows.front();
  std::unique_ptr<Problem> problem = point_problem(report.study, ranks);
  if (const std::optional<Index3> blocks = problem->settings().compute.decomposition;
      blocks && product(*blocks) != ranks)
    problem = point_problem(report.study, ranks, {"compute.decomposition=auto"});
  const RunSettings& setup = problem->settings();
  if (!Decomposition::best(setup.grid.cells, ranks, problem->least_block().width)) return {};
  const NodeOfRank nodes = fill_nodes(ranks, calibration.knows_nodes() ? node_count : 1);
  const StagePrediction stage =
      predict_stage(calibration, make_layout(*problem, nodes), nodes, report.network);
  ReportRow row;
  row.ranks = ranks;
  if (calibration.knows_nodes()) row.nodes = node_count;
  row.gpus = baseline.gpus > 0 ? ranks : 0;
  row.threads_per_rank = baseline.threads_per_rank;
  row.cells.assign(setup.grid.cells.begin(), setup.grid.cells.begin() + setup.grid.dimensions);
  row.steps = baseline.steps;
  row.stages = baseline.stages;
  row.seconds = row.least_seconds = row.most_seconds = stage.seconds * static_cast<double>(row.stages);
  row.halo_seconds = stage.halo_seconds * static_cast<double>(row.stages);
  row.model_seconds = row.seconds;
  row.hardware = baseline.hardware;
  row.flags = {Flag::projected};
  return row;
}

}  // namespace

double ReportRow::cell_count() const {
  return static_cast<double>(std::accumulate(cells.begin(), cells.end(), Index{1}, std::multiplies()));
}

bool Report::has(Flag flag) const {
  return std::ranges::any_of(rows, [&](const ReportRow& row) { return row.flags.contains(flag); });
}

const ReportRow* Report::largest_efficient(bool projected) const {
  const auto found = std::find_if(rows.rbegin(), rows.rend(), [&](const ReportRow& row) {
    return row.flags.contains(Flag::projected) == projected && row.efficiency > good_efficiency;
  });
  return found == rows.rend() ? nullptr : &*found;
}

Report make_report(const Study& study, const std::vector<PointResults>& points) {
  Report report;
  report.study = study;
  const RunResult* baseline = nullptr;
  for (const PointResults& point : points) {
    if (point.runs.empty()) {
      report.unfinished.push_back(point);
      continue;
    }
    if (baseline == nullptr) baseline = &point.runs.front();
    report.build = baseline->build;
    add_row(report, measured_row(point, *baseline, study.kind));
  }
  return report;
}

void apply_model(Report& report, const Calibration& calibration, const Network& network,
                 std::optional<int> ranks_per_node, std::optional<int> most_ranks) {
  const int node_size =
      ranks_per_node.value_or(report.study.ranks_per_node.value_or(fullest_node(report.rows)));
  report.network = network;
  report.calibrated_route = calibration.route;
  if (calibration.knows_nodes()) report.ranks_per_node = node_size;
  for (ReportRow& row : report.rows) {
    if (const auto modelled = projected_row(report, calibration, row.ranks, row.nodes.value()))
      row.model_seconds = modelled->seconds;
  }
  for (int ranks = report.rows.back().ranks; most_ranks && ranks < *most_ranks;) {
    ranks = std::min(2 * ranks, *most_ranks);
    const auto node_count = static_cast<int>(divide_up(ranks, node_size));
    if (const auto row = projected_row(report, calibration, ranks, node_count)) add_row(report, *row);
  }
}

}  // namespace halocline
