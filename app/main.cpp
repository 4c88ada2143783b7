#include <fmt/format.h>

#include <functional>
#include <iostream>

#include "app/commands.hpp"
#include "mpi/session.hpp"
#include "solver/signals.hpp"

namespace halocline {
namespace {

ExitCode report(const std::exception& failure, const std::string& origin = "") {
  const auto* error = dynamic_cast<const Error*>(&failure);
  const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&failure) != nullptr;
  std::cout.flush();
  std::cerr << fmt::format("{}{}\n", origin, out_of_memory ? "out of host memory" : failure.what());
  return error != nullptr ? error->code() : ExitCode::failed;
}

ExitCode on_all_ranks(const std::function<ExitCode(const Communicator&)>& work) {
  const MpiSession session;
  const Communicator world = Communicator::world();
  try {
    return work(world);
  } catch (const SharedError& error) {
    if (world.is_root()) report(error);
    world.barrier();  // A launcher ends all ranks once one has failed, which must not cut the message off.
    return error.code();
  } catch (const std::exception& error) {
    abort_all_ranks(
        report(error, world.size() > 1 ? fmt::format("rank {} on {}: ", world.rank(), host_name()) : ""));
  }
}

/// Without a launcher, this does not start MPI.
ExitCode on_one_rank(const std::function<ExitCode()>& work) {
  if (!started_by_launcher()) return work();
  return on_all_ranks([&](const Communicator& world) {
    ExitCode code = ExitCode::done;
    world.on_root([&] { code = work(); });
    return code;
  });
}

template <class Options>
ExitCode dispatch(const Options& command) {
  // Before MPI starts, which can take long enough for a signal to come.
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
    return static_cast<int>(halocline::report(error));
  }
}
