#include "study/local_runs.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <sstream>

#include "core/errors.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "study/results.hpp"

namespace halocline {
namespace {

/// The start of a failed program's output, without the lines of dashes that launchers print.
std::string first_lines_of(const std::string& output) {
  constexpr int most_lines = 4;
  std::istringstream stream(output);
  std::string lines;
  int count = 0;
  for (std::string line; count < most_lines && std::getline(stream, line);) {
    if (line.find_first_not_of("- ") == std::string::npos) continue;
    lines += "\n    " + line;
    ++count;
  }
  return lines;
}

class LocalLauncher {
 public:
  LocalLauncher(const std::string& launcher, bool dry_run, Console& console)
      : launcher_(launcher), dry_run_(dry_run), console_(console) {}

  /// Runs this program on `ranks`, adding its output to the log in `folder`. Says whether it succeeded.
  bool launch(const std::string& label, int ranks, const Words& arguments,
              const std::filesystem::path& folder) {
    Words command = launcher_for(launcher_, ranks);
    command.push_back(own_executable());
    command.insert(command.end(), arguments.begin(), arguments.end());
    if (dry_run_) {
      console_.say(format_command(command));
      return true;
    }
    console_.show_status(label);
    const Stopwatch stopwatch;
    const ProcessResult result = run_process(command);
    const std::filesystem::path log = StudyFolder::log_in(folder);
    OpenFile(log, O_WRONLY | O_CREAT | O_APPEND).write("$ " + format_command(command) + '\n' + result.output);
    if (result.status == 0) {
      console_.say(fmt::format("{}: done in {}", label, format_duration(stopwatch.seconds())));
    } else {
      console_.warn(fmt::format("{} failed with exit code {}; see {}{}", label, result.status, log.string(),
                                first_lines_of(result.output)));
    }
    return result.status == 0;
  }

 private:
  const std::string& launcher_;
  bool dry_run_;
  Console& console_;
};

}  // namespace

Words launcher_for(const std::string& launcher, int ranks) {
  constexpr std::string_view placeholder = "{ranks}";
  std::string text = launcher;
  if (text.find(placeholder) == std::string::npos) {
    throw InputError(fmt::format(
        "--launcher: '{}' has no {{ranks}} for the rank count; write it as \"mpirun -np {{ranks}}\"",
        launcher));
  }
  for (std::size_t at = 0; (at = text.find(placeholder)) != std::string::npos;)
    text.replace(at, placeholder.size(), std::to_string(ranks));
  return split_words(text);
}

bool run_locally(const StudyFolder& folder, const Study& study, const std::string& launcher, bool dry_run,
                 Console& console) {
  // One thread per rank, unless the user has set a number. By default the ranks use all available cores, so
  // adding ranks would add no cores and show no scaling.
  setenv("OMP_NUM_THREADS", "1", 0);
  LocalLauncher local(launcher, dry_run, console);
  std::size_t failures = 0;
  for (const PointResults& point : read_points(folder, study)) {
    const auto run = [&](int repeat) {
      return local.launch(
          fmt::format("{}, run {} of {}", count_of(point.ranks, "rank"), repeat, study.repeats), point.ranks,
          {"run", folder.point_case(point.ranks), "--output", folder.run(point.ranks, repeat), "--overwrite",
           "--warm-up", "--quiet"},
          folder.point(point.ranks));
    };
    if (!std::ranges::all_of(point.missing_repeats, run)) ++failures;
  }
  // Only a projection needs the calibration, so a failed calibration does not fail the study.
  if (failures < study.ranks.size() && lacks_calibration(folder, study))
    local.launch("calibration of the model", 2, {"scale", "calibrate", folder.path()}, folder.calibration());
  return failures == 0;
}

}  // namespace halocline
