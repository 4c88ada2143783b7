// What the runs in a study's folder have measured.
#pragma once

#include <string>
#include <vector>

#include "core/index.hpp"
#include "study/study.hpp"

namespace halocline {

/// One finished run, from its summary.
struct RunResult {
  int ranks = 0;
  int nodes = 0;
  int gpus = 0;
  int threads_per_rank = 0;
  std::vector<Index> cells;
  Index steps = 0;
  Index stages = 0;
  double seconds = 0;
  double halo_seconds = 0;
  bool shares_cores = false;
  std::string checksum;
  std::string hardware;
  std::string build;
  bool ran_point_case = true;  ///< False if its case or rank count is not the one that the study gave it.
};

struct PointResults {
  int ranks = 0;
  std::vector<RunResult> runs;
  std::vector<int> missing_repeats;
  bool was_started = false;
};

/// Whether the scaling model can predict the study's case, and has not been calibrated yet.
bool lacks_calibration(const StudyFolder& folder, const Study& study);

/// All the points, by rising rank count.
std::vector<PointResults> read_points(const StudyFolder& folder, const Study& study);

}  // namespace halocline
