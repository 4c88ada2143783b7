#include "study/slurm_jobs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>

#include "core/text.hpp"
#include "io/files.hpp"
#include "study/local_runs.hpp"
#include "study/point_case.hpp"
#include "study/results.hpp"
#include "study/scaling_model.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

struct BatchJob {
  std::string label;
  int ranks = 1;
  fs::path folder;  ///< Where it runs, and keeps its log and its job number.
  Words options;
  Words arguments;
};

fs::path find_scale_script() {
  const char* chosen = std::getenv("HALOCLINE_JOBSCRIPTS");
  const fs::path folder = chosen != nullptr
                              ? chosen
                              : own_executable().parent_path().parent_path() / "share/halocline/jobscripts";
  if (!fs::exists(folder / "scale.sbatch")) {
    throw InputError(
        fmt::format("there is no scale.sbatch in {}; name the folder of job scripts in "
                    "HALOCLINE_JOBSCRIPTS",
                    folder.string()));
  }
  return fs::canonical(folder) / "scale.sbatch";
}

/// A GPU for each rank, unless the case needs none or the user asks for them in another way.
Words gpu_options(const Study& study, const Words& user_options) {
  const bool asked = std::ranges::any_of(user_options, [](const std::string& option) {
    return option.starts_with("--gpus") || option.starts_with("--gres") || option.starts_with("-G");
  });
  return asked || study_problem(study)->settings().compute.backend == BackendChoice::cpu
             ? Words{}
             : Words{"--gpus-per-task=1"};
}

/// The job that was last submitted for a folder, if it has not ended.
std::optional<std::string> queued_job(const fs::path& folder) {
  if (!fs::exists(folder / "job.txt")) return {};
  const std::string job = read_file(folder / "job.txt");
  const ProcessResult queue = run_process({"squeue", "--noheader", "--format=%i", "--jobs=" + job});
  return queue.status == 0 && queue.output == job + '\n' ? std::optional(job) : std::nullopt;
}

class Submitter {
 public:
  Submitter(const SlurmRequest& request, Console& console) : request_(request), console_(console) {}

  /// Returns the job's number.
  std::string submit(const BatchJob& job) {
    const Words command = command_for(job);
    if (request_.dry_run) {
      console_.say(format_command(command));
      return fmt::format("JOB{}", ++dry_jobs_);
    }
    const ProcessResult result = run_process(command);
    std::smatch number;
    if (result.status != 0 ||
        !std::regex_search(result.output, number, std::regex(R"((?:^|\n)(\d+)[;\n])"))) {
      throw Error(
          fmt::format("sbatch refused the job for {}:\n{}Give the options that your cluster needs after "
                      "'--'. A study on CPUs needs --set compute.backend=cpu.",
                      job.label, result.output));
    }
    console_.say(fmt::format("{}: job {}", job.label, number.str(1)));
    return number.str(1);
  }

  /// As `submit`, unless the folder's last job is still in the queue.
  std::string submit_once(const BatchJob& job) {
    if (const std::optional<std::string> queued = queued_job(job.folder)) {
      console_.say(fmt::format("{}: job {} is in the queue already", job.label, *queued));
      return *queued;
    }
    std::string number = submit(job);
    if (!request_.dry_run) write_whole_file(job.folder / "job.txt", number);
    return number;
  }

 private:
  Words command_for(const BatchJob& job) const {
    Words command{"env", "HALOCLINE=" + own_executable().string()};
    if (request_.launcher) {
      command.push_back(
          fmt::format("HALOCLINE_LAUNCHER={}", fmt::join(launcher_for(*request_.launcher, job.ranks), " ")));
    }
    for (const Words& words :
         {Words{"sbatch", "--parsable"}, request_.options, job.options,
          Words{fmt::format("--ntasks={}", job.ranks), "--chdir=" + job.folder.string(), script_},
          job.arguments}) {
      command.insert(command.end(), words.begin(), words.end());
    }
    return command;
  }

  const SlurmRequest& request_;
  Console& console_;
  fs::path script_ = find_scale_script();
  int dry_jobs_ = 0;
};

}  // namespace

void submit_to_slurm(const StudyFolder& folder, const Study& study, const SlurmRequest& request,
                     Console& console) {
  Submitter submitter(request, console);
  const Words gpus = gpu_options(study, request.options);
  Words jobs;
  for (const PointResults& point : read_points(folder, study)) {
    if (point.missing_repeats.empty()) continue;
    BatchJob job{count_of(point.ranks, "rank"), point.ranks, folder.point(point.ranks), gpus, {"point"}};
    for (const int repeat : point.missing_repeats)
      job.arguments.push_back(folder.run(point.ranks, repeat).filename());
    jobs.push_back(submitter.submit_once(job));
  }
  if (!read_calibration(folder.calibration_file())) {
    BatchJob job{"the calibration", 2, folder.calibration(), gpus, {"calibrate"}};
    job.options.emplace_back("--nodes=1");
    jobs.push_back(submitter.submit_once(job));
  }
  BatchJob report{"the report", 1, folder.path(), {"--nodes=1", "--time=5"}, {"report"}};
  if (!jobs.empty()) report.options.push_back(fmt::format("--dependency=afterany:{}", fmt::join(jobs, ":")));
  submitter.submit(report);
}

}  // namespace halocline
