#include "app/commands.hpp"
#include "solver/models.hpp"
#include "solver/run/check.hpp"

namespace halocline {

ExitCode execute(const RunCommand& command, const Communicator& world) {
  return run_problem(*load_problem(world, command.request), command.options, world);
}

ExitCode execute(const CheckCommand& command) {
  check_problem(*load_problem(command.request), command.ranks);
  return ExitCode::done;
}

}  // namespace halocline
