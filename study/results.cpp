#include "study/results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "io/files.hpp"
#include "io/output/run_folder.hpp"
#include "study/point_case.hpp"
#include "study/scaling_model.hpp"

namespace halocline {
namespace {

std::string hardware_of(const nlohmann::json& summary) {
  const nlohmann::json& hardware = summary.at("hardware");
  std::string text =
      fmt::format("{}", fmt::join(hardware.at("devices").get<std::vector<std::string>>(), ", "));
  if (summary.at("gpus") == 0) text += ", " + count_of(hardware.at("threads_per_rank"), "thread") + " a rank";
  return text;
}

std::string build_of(const nlohmann::json& summary) {
  const auto part = [&](const char* key) { return summary.at("build").at(key).get<std::string>(); };
  return fmt::format("Halocline {} (commit {}, {}, CUDA {}, {})", part("version"), part("commit"),
                     part("compiler"), part("cuda"), part("mpi"));
}

/// Returns nothing unless the run has finished and its summary and case file can be read.
std::optional<RunResult> read_run(const RunFolder& run, const std::string& expected_case,
                                  int expected_ranks) {
  if (!std::filesystem::exists(run.summary()) || !std::filesystem::exists(run.case_file())) return {};
  try {
    const auto summary = nlohmann::json::parse(read_file(run.summary()));
    if (summary.at("status") != "done" || summary.at("seconds").at("stepping") <= 0) return {};
    return RunResult{.ranks = summary.at("ranks"),
                     .nodes = summary.at("nodes"),
                     .gpus = summary.at("gpus"),
                     .threads_per_rank = summary.at("hardware").at("threads_per_rank"),
                     .cells = summary.at("cells"),
                     .steps = summary.at("steps"),
                     .stages = summary.at("stages"),
                     .seconds = summary.at("seconds").at("stepping"),
                     .halo_seconds = summary.at("seconds").at("halo_wait"),
                     .shares_cores = summary.at("hardware").at("ranks_share_cores"),
                     .checksum = summary.at("checksum"),
                     .hardware = hardware_of(summary),
                     .build = build_of(summary),
                     .ran_point_case = summary.at("ranks") == expected_ranks &&
                                       read_file(run.case_file()) == expected_case};
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

PointResults read_point(const StudyFolder& folder, const Study& study, int ranks) {
  PointResults point;
  point.ranks = ranks;
  point.was_started = std::filesystem::exists(StudyFolder::log_in(folder.point(ranks)));
  const std::string expected_case = point_problem(study, ranks)->settings().text;
  for (int repeat = 1; repeat <= study.repeats; ++repeat) {
    if (const auto run = read_run(RunFolder(folder.run(ranks, repeat)), expected_case, ranks)) {
      point.runs.push_back(*run);
    } else {
      point.missing_repeats.push_back(repeat);
    }
  }
  return point;
}

}  // namespace

bool lacks_calibration(const StudyFolder& folder, const Study& study) {
  return study_problem(study)->has_trial() && !read_calibration(folder.calibration_file());
}

std::vector<PointResults> read_points(const StudyFolder& folder, const Study& study) {
  std::vector<PointResults> points;
  for (const int ranks : study.ranks) points.push_back(read_point(folder, study, ranks));
  return points;
}

}  // namespace halocline
