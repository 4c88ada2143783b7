#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <iostream>
#include <regex>
#include <sstream>

#include "app/commands.hpp"
#include "core/backend_names.hpp"
#include "core/build_info.hpp"
#include "core/text.hpp"
#include "io/hdf5.hpp"
#include "mpi/session.hpp"
#include "study/local_runs.hpp"

namespace halocline {
namespace {

constexpr int max_ranks = 1 << 20;

/// Adds a subcommand. If the command line names it, its parsed options are stored in `chosen`.
template <class Options>
void add_command(CLI::App& parent, const std::string& name, const std::string& description,
                 void (*add_options)(CLI::App&, Options&), Command& chosen, const Options& defaults = {}) {
  const auto options = std::make_shared<Options>(defaults);
  add_options(*parent.add_subcommand(name, description)->callback([options, &chosen] { chosen = *options; }),
              *options);
}

void add_case_options(CLI::App& app, CaseRequest& request) {
  app.add_option("case", request.file, "The YAML case file")->required()->type_name("CASE");
  app.add_option("--set", request.overrides, "Override a key, such as time.end=0.5; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_backend_option(CLI::App& app, BackendChoice& backend) {
  const auto names = backend_names();
  const std::map<std::string, BackendChoice> choices(names.begin(), names.end());
  app.add_option_function<std::string>(
         "--backend", [&backend, choices](const std::string& name) { backend = choices.at(name); },
         "Where to compute")
      ->transform(CLI::IsMember(choices, CLI::ignore_case))
      ->take_last()
      ->default_str(name_of(BackendChoice::automatic));
}

void add_output_option(CLI::App& app, CaseRequest& request) {
  const auto set_output = [&](const std::string& folder) {
    if (!folder.empty()) request.output = folder;
  };
  app.add_option_function<std::string>("--output", set_output, "The output folder, instead of the case's")
      ->type_name("DIR");
}

void add_run_options(CLI::App& app, RunCommand& command) {
  RunOptions& run = command.options;
  add_case_options(app, command.request);
  add_output_option(app, command.request);
  CLI::Option* overwrite = app.add_flag_callback(
      "--overwrite", [&] { run.existing = ExistingRun::overwrite; }, "Replace a run that the folder holds");
  app.add_flag_callback(
         "--resume", [&] { run.existing = ExistingRun::resume; },
         "Continue the folder's run, or start it; always safe to repeat")
      ->excludes(overwrite);
  const auto set_wall_time = [&](const std::string& text) {
    run.wall_time = parse_duration(text);
    if (run.wall_time.value_or(0) == 0)
      throw CLI::ValidationError("--wall-time", "expected [D-]HH:MM:SS above zero, not '" + text + "'");
  };
  app.add_option_function<std::string>("--wall-time", set_wall_time,
                                       "Stop with a checkpoint before this much time has passed")
      ->type_name("[D-]HH:MM:SS")
      ->take_last();
  app.add_flag("--warm-up", run.warm_up, "Rehearse a few passes before the timing starts");
  app.add_flag("--quiet", run.quiet, "Print only warnings, errors and an early stop");
}

void add_check_options(CLI::App& app, CheckCommand& check) {
  add_case_options(app, check.request);
  add_output_option(app, check.request);
  app.add_flag("--resume", check.resumes, "Name the output folder that run --resume would use");
  app.add_option("--ranks", check.ranks, "The rank count to plan for")
      ->check(CLI::Range(1, max_ranks))
      ->capture_default_str();
}

/// Parses a size such as "4096", "640,480" or "640x480".
std::vector<Index> parse_size(const std::string& text) {
  if (!std::regex_match(text, std::regex(R"(\d{1,12}([,xX]\d{1,12}){0,2})")))
    throw CLI::ValidationError("--size",
                               "expected up to three whole numbers, such as 640,480, not '" + text + "'");
  std::istringstream stream(text);
  std::vector<Index> numbers;
  for (Index number = 0; stream >> number; stream.ignore()) numbers.push_back(number);
  return numbers;
}

void add_verify_options(CLI::App& app, VerifyCommand& verify) {
  app.add_option("names", verify.names, "The checks to run; all by default")->type_name("NAME");
  app.add_flag("--list")->description("Print the checks, and what their sizes mean");
  add_backend_option(app, verify.backend);
  app.add_option_function<std::string>(
         "--size", [&](const std::string& text) { verify.size = parse_size(text); },
         "One number for every side, or one for each, such as 1000,300,77")
      ->type_name("N[,N[,N]]");
  app.add_flag("--json", verify.json, "Print JSON instead of a table");
}

void add_bench_options(CLI::App& app, BenchCommand& bench) {
  add_backend_option(app, bench.backend);
  app.add_option("--size", bench.sizes, "The sides of the square blocks, such as 1024,4096")
      ->delimiter(',')
      ->check(CLI::Range(16, 1 << 18));
  app.add_option("--size-3d", bench.cube_sizes, "The sides of the cubic blocks, such as 256,512")
      ->delimiter(',')
      ->check(CLI::Range(16, 1 << 12));
  app.add_option("--seconds", bench.seconds, "The time to spend on each figure")
      ->check(CLI::Range(0.001, 60.0))
      ->capture_default_str();
  app.add_flag("--json", bench.json, "Print JSON instead of a table");
}

void add_scale_options(CLI::App& app, ScaleCommand& scale) {
  add_case_options(app, scale.request);
  app.add_option("--ranks", scale.ranks, "The rank counts")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, max_ranks))
      ->default_str("1,2,4");
  app.add_option("--repeats", scale.repeats, "The runs of each point")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_option("--output", scale.output, "The study's folder")->type_name("DIR");
  app.add_option("--launcher", scale.launcher, "How to start the ranks")->default_str(default_launcher);
  app.add_flag("--dry-run", scale.dry_run, "Print the plan, and write nothing");
  app.add_flag("--slurm", scale.slurm, "Submit batch jobs; what follows -- goes to sbatch");
}

void add_report_options(CLI::App& app, ScaleReportCommand& report) {
  app.add_option("folder", report.folder, "The study's folder")->required()->type_name("DIR");
  app.add_option("--project", report.project, "Add modelled rows up to this many GPUs")
      ->check(CLI::Range(1, max_ranks));
  app.add_option("--ranks-per-node", report.ranks_per_node,
                 "The ranks on each projected node; by default the study's")
      ->check(CLI::Range(1, max_ranks));
  const auto add_scaled = [&](const std::string& name, double& value, double unit, const std::string& text) {
    return app
        .add_option_function<double>(
            name, [&value, unit](double given) { value = given * unit; }, text)
        ->default_str(fmt::format("{:g}", value / unit));
  };
  add_scaled("--latency", report.network.latency, 1e-6, "The model's network latency, in microseconds")
      ->check(CLI::Range(0.0, 1e6));
  add_scaled("--bandwidth", report.network.bandwidth, 1e9,
             "The model's network bandwidth, in GB/s for each rank")
      ->check(CLI::Range(1e-3, 1e6));
}

void add_scale_commands(CLI::App& app, const std::vector<std::string>& sbatch_options, Command& chosen) {
  CLI::App& scale =
      *app.add_subcommand("scale", "Run a scaling study, or build its tables")->require_subcommand(1);
  ScaleCommand study;
  study.sbatch_options = sbatch_options;
  add_command(scale, "strong", "Time one grid on several rank counts", add_scale_options, chosen, study);
  study.kind = StudyKind::weak;
  add_command(scale, "weak", "Time several rank counts, with the case's grid on each rank", add_scale_options,
              chosen, study);
  add_command(scale, "report", "Build a study's tables from its finished runs", add_report_options, chosen);
  add_command<ScaleCalibrateCommand>(
      scale, "calibrate", "Measure the model's costs anew, on 2 ranks",
      [](CLI::App& command, ScaleCalibrateCommand& calibrate) {
        command.add_option("folder", calibrate.folder, "The study's folder")->required()->type_name("DIR");
      },
      chosen);
}

std::string version_text() {
  const BuildInfo build = build_info();
  return fmt::format("halocline {} (commit {})\n{}, CUDA {}, {}, HDF5 {}\n{}", build.version, build.commit,
                     build.compiler, build.cuda, mpi_library_name(), hdf5::library_version(),
                     build.libraries);
}

/// The message for a parse error. `path` is the command so far, such as "halocline scale".
std::string explain(const CLI::App& app, const std::string& path, const CLI::ParseError& error) {
  if (!app.get_subcommands().empty()) {
    const CLI::App& command = *app.get_subcommands().front();
    return explain(command, path + ' ' + command.get_name(), error);
  }
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (names.empty()) return fmt::format("{}; see '{} --help'", error.what(), path);
  if (app.remaining().empty()) return fmt::format("a command is required; {}", list_choices(names));
  return fmt::format("unknown command '{}'; {}", app.remaining().front(),
                     suggest(app.remaining().front(), names));
}

}  // namespace

Command parse_command_line(int argument_count, const char* const* arguments) {
  CLI::App app("Halocline: a multi-GPU MPI stencil solver", "halocline");
  app.set_version_flag("--version", version_text)
      ->description("Print the version and what it was built with");
  app.require_subcommand(1);

  const char* const* end = arguments + argument_count;
  const bool scales = argument_count > 1 && std::string_view(arguments[1]) == "scale";
  const char* const* dashes = scales ? std::find(arguments, end, std::string_view("--")) : end;

  Command chosen;
  add_command(app, "run", "Run a case, alone or under mpirun or srun", add_run_options, chosen);
  add_command(app, "check", "Validate a case and print its plan", add_check_options, chosen);
  add_command<DevicesCommand>(
      app, "devices", "Print which rank gets which GPU, and each GPU's limits",
      [](CLI::App&, DevicesCommand&) {}, chosen);
  add_command(app, "verify", "Check that every device computes correctly and at full speed",
              add_verify_options, chosen);
  add_command(app, "bench", "Time the stencil against the machine's ceilings", add_bench_options, chosen);
  add_scale_commands(app, {dashes == end ? end : dashes + 1, end}, chosen);

  try {
    app.parse(static_cast<int>(dashes - arguments), arguments);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    return PrintCommand{text.str()};
  } catch (const CLI::ParseError& error) {
    throw InputError(explain(app, "halocline", error));
  }
  if (app.get_subcommand("verify")->count("--list") > 0) return ListChecksCommand{};
  return chosen;
}

ExitCode execute(const PrintCommand& command) {
  std::cout << command.text;
  return ExitCode::done;
}

}  // namespace halocline
