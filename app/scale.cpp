#include <fmt/format.h>

#include "app/commands.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/table.hpp"
#include "mpi/launch.hpp"
#include "solver/models.hpp"
#include "solver/run/layout.hpp"
#include "study/calibrate.hpp"
#include "study/local_runs.hpp"
#include "study/point_case.hpp"
#include "study/report_files.hpp"
#include "study/slurm_jobs.hpp"
#include "study/slurm_resources.hpp"

namespace halocline {
namespace {

/// Builds the study, and validates the case at each rank count. It reads the user's own file for that, so
/// that an error names a line of that file.
Study plan_study(const ScaleCommand& command) {
  CaseRequest request{.file = command.request.file, .overrides = study_overrides()};
  std::ranges::copy(command.request.overrides, std::back_inserter(request.overrides));
  const std::unique_ptr<Problem> as_given = load_problem(request);
  const std::unique_ptr<Plan> plan = as_given->plan();
  if (command.kind == StudyKind::weak)
    std::ranges::copy(plan->overrides_for_same_steps(), std::back_inserter(request.overrides));
  const std::unique_ptr<Problem> base = load_problem(request);
  if (plan->forecast().end.step == 0)
    throw base->settings().keys.error("time", "the case takes no steps, so there is nothing to time");
  for (const int ranks : command.ranks) {
    CaseRequest point = request;
    std::ranges::copy(point_overrides(*base, command.kind, ranks), std::back_inserter(point.overrides));
    make_layout(*load_problem(point), ranks);
  }
  return {.kind = command.kind,
          .name = base->settings().file.stem(),
          .case_text = base->settings().text,
          .ranks = {command.ranks.begin(), command.ranks.end()},
          .repeats = command.repeats,
          .ranks_per_node = SlurmResources(command.sbatch_options, false).ranks_per_node()};
}

void print_points(Console& console, const StudyFolder& folder, const Study& study) {
  console.say(fmt::format("A {} scaling study of {}, in {}\n", name_of(study.kind), study.name,
                          folder.path().string()));
  Table table{{"ranks", "grid", "blocks", "largest block", "runs to do"}};
  for (const PointResults& point : read_points(folder, study)) {
    const std::unique_ptr<Problem> problem = point_problem(study, point.ranks);
    const RunSettings& setup = problem->settings();
    const Decomposition decomposition = make_layout(*problem, point.ranks).decomposition();
    table.push_back({std::to_string(point.ranks), setup.grid.describe(setup.grid.cells),
                     setup.grid.describe(decomposition.blocks()),
                     setup.grid.describe(decomposition.largest().extents()),
                     std::to_string(point.missing_repeats.size())});
  }
  console.say(format_columns(table) + '\n');
}

void add_model(Report& report, const StudyFolder& folder, const ScaleReportCommand& command) {
  const std::optional<Calibration> calibration = read_calibration(folder.calibration_file());
  const std::string remedy =
      format_command({"mpirun", "-np", "2", "halocline", "scale", "calibrate", folder.path()});
  if (command.project && !study_problem(report.study)->has_trial())
    throw InputError("--project: the model predicts only explicit steps; measure more rank counts instead");
  if (command.project && !calibration) {
    throw InputError(fmt::format(
        "--project: the model is not calibrated; run the study again, or on a compute node: {}", remedy));
  }
  if (!calibration) return;
  if (command.ranks_per_node && !calibration->knows_nodes()) {
    throw InputError(fmt::format(
        "--ranks-per-node: the calibration has no costs within a node; measure them on a compute node: {}",
        remedy));
  }
  apply_model(report, *calibration, command.network, command.ranks_per_node, command.project);
}

}  // namespace

ExitCode execute(const ScaleCommand& command) {
  if (started_by_launcher())
    throw InputError("a study starts the ranks itself; run it without mpirun or srun, and see --launcher");
  if (!command.slurm && !command.sbatch_options.empty())
    throw InputError(
        fmt::format("'{}' would go to sbatch, which needs --slurm", command.sbatch_options.front()));
  const std::string launcher = command.launcher.value_or(default_launcher);
  launcher_for(launcher, 1);  // Only to refuse a bad --launcher before anything is written.
  const Study wanted = plan_study(command);
  const StudyFolder folder(command.output.empty() ? "out" / std::filesystem::path(fmt::format(
                                                                "{}_{}", wanted.name, name_of(wanted.kind)))
                                                  : command.output);
  const Study study = extend_study(folder, wanted);

  std::optional<FolderLock> lock;
  if (!command.dry_run) {
    make_folder(folder.path());
    lock.emplace(folder.path());
    write_study(folder, study);
  }
  Console console(true, false);
  print_points(console, folder, study);
  if (command.slurm) {
    submit_to_slurm(folder, study, {command.sbatch_options, command.launcher, command.dry_run}, console);
    return ExitCode::done;
  }
  const bool succeeded = run_locally(folder, study, launcher, command.dry_run, console);
  if (command.dry_run) return ExitCode::done;
  console.say("");
  execute(ScaleReportCommand{.folder = folder.path(), .project = {}, .ranks_per_node = {}, .network = {}});
  return succeeded ? ExitCode::done : ExitCode::failed;
}

ExitCode execute(const ScaleReportCommand& command) {
  const StudyFolder folder(command.folder);
  const Study study = read_study(folder);
  Report report = make_report(study, read_points(folder, study));
  if (report.rows.empty())
    throw Error(
        fmt::format("no run in {} has finished; see log.txt in each point's folder", folder.path().string()));
  add_model(report, folder, command);
  write_report_files(folder, report);

  Console console(true, false);
  console.say(format_report(report));
  console.say(fmt::format("\nWrote scaling.csv, scaling.md and scaling.tex in {}", folder.path().string()));
  if (command.project && report.rows.back().ranks != *command.project) {
    console.warn(fmt::format("nothing is projected for {}: {}", count_of(*command.project, "rank"),
                             report.rows.back().ranks > *command.project ? "the study has measured more"
                                                                         : "they do not fit on the grid"));
  }
  if (report.has(Flag::wrong_checksum))
    throw Error(
        "runs that must give the same field do not; check the flagged points with 'halocline verify'");
  return ExitCode::done;
}

ExitCode execute(const ScaleCalibrateCommand& command, const Communicator& world) {
  const StudyFolder folder(command.folder);
  const Study study = world.together([&] {
    if (world.size() != 2) throw InputError("the calibration needs 2 ranks; start it with 'mpirun -np 2'");
    return read_study(folder);
  });
  const RunSettings setup = world.together([&] { return study_problem(study)->settings(); });
  const Placement placement = place_ranks(world, setup.compute, setup.keys);
  // The second rank only answers messages. It leaves the card alone, which may admit only one process.
  const std::unique_ptr<Backend> backend = open_device_on_root_only(world, placement);
  const Calibration calibration = calibrate(*backend, world, study);
  world.on_root([&] {
    make_folder(folder.calibration());
    write_calibration(folder.calibration_file(), calibration);
  });
  return ExitCode::done;
}

}  // namespace halocline
