#include "app/commands.hpp"
#include "solver/models.hpp"
#include "solver/run/check.hpp"
#include "solver/run/from_root.hpp"

namespace halocline {

ExitCode execute(const RunCommand& command, const Communicator& world) {
  CaseRequest request = command.request;
  std::unique_ptr<Problem> problem = load_problem(world, request);
  if (command.options.existing == ExistingRun::resume) {
    Console console(world.is_root(), command.options.quiet);
    const std::string folder = from_root(
        world, [&] { return folder_to_resume(request, problem->settings(), console).value_or("").string(); });
    if (!folder.empty()) {
      request.output = folder;
      problem = load_problem(world, request);
    }
  }
  return run_problem(*problem, command.options, world);
}

ExitCode execute(const CheckCommand& command) {
  CaseRequest request = command.request;
  std::unique_ptr<Problem> problem = load_problem(request);
  if (command.resumes) {
    Console console(true, false);
    request.output = folder_to_resume(request, problem->settings(), console);
    if (request.output) problem = load_problem(request);
  }
  check_problem(*problem, command.ranks);
  return ExitCode::done;
}

}  // namespace halocline
