#include "app/commands.hpp"
#include "mpi/entry_point.hpp"
#include "solver/run/signals.hpp"

namespace halocline {
namespace {

template <class Options>
ExitCode dispatch(const Options& command) {
  // The handlers are installed before MPI starts, which can take long enough for a signal to arrive.
  if constexpr (std::is_same_v<Options, RunCommand>) catch_stop_signals();
  if constexpr (requires { execute(command); }) {
    return on_one_rank([&] { return execute(command); });
  } else {
    return on_all_ranks([&](const Communicator& world) { return execute(command, world); });
  }
}

ExitCode run_program(int argument_count, const char* const* arguments) {
  Command command;
  try {
    command = parse_command_line(argument_count, arguments);
  } catch (const InputError& error) {
    return on_one_rank([&]() -> ExitCode { throw error; });
  }
  return std::visit([](const auto& options) { return dispatch(options); }, command);
}

}  // namespace
}  // namespace halocline

int main(int argument_count, char** arguments) {
  try {
    return static_cast<int>(halocline::run_program(argument_count, arguments));
  } catch (const std::exception& error) {
    return static_cast<int>(halocline::report_failure(error));
  }
}
