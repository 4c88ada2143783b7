// Fits the sbatch options that a user gives for a whole study to each of its jobs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/process.hpp"

namespace halocline {

/// Slurm refuses a job whose options disagree, such as 4 tasks on each node and 1 in all. So the options that
/// count tasks and GPUs are taken out of the user's, and written anew for the size of each job.
///
/// Each function gives one or more lists of options, the best first. The next is for when Slurm refuses.
class SlurmResources {
 public:
  /// With `needs_gpus`, each rank gets a GPU unless the options ask for GPUs in another way. Throws
  /// InputError if a count is not a number.
  SlurmResources(const Words& options, bool needs_gpus);

  /// The most ranks that a point puts on a node, if the options say.
  std::optional<int> ranks_per_node() const;

  std::vector<Words> for_point(int ranks) const;

  /// Two ranks on one node. Only one of them uses a GPU.
  std::vector<Words> for_calibration() const;

  /// One task without a GPU, or else with one, for partitions that insist.
  std::vector<Words> for_report() const;

 private:
  /// A value such as "4" or "a100:4".
  struct GpuCount {
    std::string type;  ///< Empty, or with its colon.
    int count = 0;
  };

  static GpuCount parse_gpu_count(const std::string& option, const std::string& value);
  void take(const std::string& option, const std::string& value);
  void take_generic_resources(const std::string& list);
  Words gpus_for(int ranks) const;
  Words one_gpu() const;

  Words others_;  ///< The options that every job gets as they are.
  std::optional<int> tasks_per_node_;
  std::optional<int> tasks_per_gpu_;
  std::optional<GpuCount> gpus_per_task_;
  std::optional<GpuCount> gpus_per_job_;
  std::optional<int> gpus_per_node_;  ///< Its option suits any job, so it stays among the others.
  bool others_give_gpus_ = false;
};

}  // namespace halocline
