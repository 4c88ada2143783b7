#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <iostream>
#include <sstream>

#include "app/commands.hpp"
#include "core/build_info.hpp"
#include "core/text.hpp"
#include "io/hdf5.hpp"
#include "mpi/session.hpp"

namespace halocline {
namespace {

/// Adds a subcommand whose options fill `options`, which becomes `chosen` if the subcommand is given.
template <class Options>
CLI::App& add_command(CLI::App& parent, const std::string& name, const std::string& description,
                      const Options& options, Command& chosen) {
  return *parent.add_subcommand(name, description)->callback([&] { chosen = options; });
}

void add_case_options(CLI::App& app, CaseRequest& request) {
  app.add_option("case", request.file, "The YAML case file")->required()->type_name("CASE");
  app.add_option("--set", request.overrides, "Override a key, such as time.end=0.5; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_backend_option(CLI::App& app, BackendChoice& backend) {
  const std::map<std::string, BackendChoice> choices{
      {"auto", BackendChoice::automatic}, {"gpu", BackendChoice::gpu}, {"cpu", BackendChoice::cpu}};
  app.add_option_function<std::string>(
         "--backend", [&backend, choices](const std::string& name) { backend = choices.at(name); },
         "Where to compute")
      ->transform(CLI::IsMember(choices, CLI::ignore_case))
      ->default_str("auto");
}

void add_run_options(CLI::App& app, RunCommand& run) {
  add_case_options(app, run.request);
  app.add_option("--output", run.output, "The output folder, instead of the case's")->type_name("DIR");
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
  app.add_flag("--quiet", run.quiet, "Print warnings and errors only");
}

void add_check_options(CLI::App& app, CheckCommand& check) {
  add_case_options(app, check.request);
  app.add_option("--ranks", check.ranks, "The rank count to plan for")
      ->check(CLI::Range(1, 1 << 20))
      ->capture_default_str();
}

void add_bench_options(CLI::App& app, BenchCommand& bench) {
  add_backend_option(app, bench.backend);
  app.add_option("--size", bench.sizes, "The sides of the square blocks, such as 1024,4096")
      ->delimiter(',')
      ->check(CLI::Range(16, 1 << 18));
  app.add_option("--seconds", bench.seconds, "The time to spend on each figure")
      ->check(CLI::Range(0.001, 60.0))
      ->capture_default_str();
  app.add_flag("--json", bench.json, "Print JSON instead of a table");
}

std::string version_text() {
  const BuildInfo build = build_info();
  return fmt::format("halocline {} (commit {})\n{}, CUDA {}, {}, HDF5 {}", build.version, build.commit,
                     build.compiler, build.cuda, mpi_library_name(), hdf5::library_version());
}

std::string explain(const CLI::App& app, const CLI::ParseError& error) {
  if (!app.get_subcommands().empty()) {
    return fmt::format("{}; see 'halocline {} --help'", error.what(),
                       app.get_subcommands().front()->get_name());
  }
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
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

  Command chosen;
  RunCommand run;
  CheckCommand check;
  const DevicesCommand devices;
  BenchCommand bench;
  add_run_options(add_command(app, "run", "Run a case, alone or under mpirun or srun", run, chosen), run);
  add_check_options(add_command(app, "check", "Validate a case and print its plan", check, chosen), check);
  add_command(app, "devices", "Print which rank gets which GPU, and each GPU's limits", devices, chosen);
  add_bench_options(
      add_command(app, "bench", "Time the stencil against the machine's ceilings", bench, chosen), bench);

  try {
    app.parse(argument_count, arguments);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    return PrintCommand{text.str()};
  } catch (const CLI::ParseError& error) {
    throw InputError(explain(app, error));
  }
  return chosen;
}

ExitCode execute(const PrintCommand& command) {
  std::cout << command.text;
  return ExitCode::done;
}

}  // namespace halocline
