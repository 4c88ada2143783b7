#include "mpi/entry_point.hpp"

#include <fmt/format.h>

#include <iostream>

#include "mpi/launch.hpp"
#include "mpi/session.hpp"

namespace halocline {

ExitCode report_failure(const std::exception& failure, const std::string& origin) {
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
    if (world.size() == 1) world.together([] { require_launched_alone(mpi_library_name()); });
    return work(world);
  } catch (const SharedError& error) {
    if (world.is_root()) report_failure(error);
    // A launcher kills all ranks once one exits with an error, so none may exit before the root has printed.
    world.barrier();
    return error.code();
  } catch (const std::exception& error) {
    abort_all_ranks(report_failure(
        error, world.size() > 1 ? fmt::format("rank {} on {}: ", world.rank(), host_name()) : ""));
  }
}

ExitCode on_one_rank(const std::function<ExitCode()>& work) {
  if (!started_by_launcher()) {
    require_launched_alone(mpi_library_name());
    return work();
  }
  return on_all_ranks([&](const Communicator& world) {
    ExitCode code = ExitCode::done;
    world.on_root([&] { code = work(); });
    return code;
  });
}

}  // namespace halocline
