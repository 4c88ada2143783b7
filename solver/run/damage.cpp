#include "solver/run/damage.hpp"

#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "io/files.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

ReadFault ReadFault::of(const Error& error) {
  const std::string cause = error.what();
  // HDF5's file drivers put errno into the description of a failed system call, and nowhere else.
  const bool names_errno = cause.find("errno = ") != std::string::npos;
  return {.is_system_error = names_errno || dynamic_cast<const FileError*>(&error) != nullptr,
          .cause = cause};
}

std::optional<std::string> find_damage(const std::filesystem::path& file,
                                       const std::function<std::optional<ReadFault>()>& attempt) {
  constexpr int most_attempts = 4;
  constexpr std::chrono::milliseconds pause(200);
  std::optional<ReadFault> previous;
  for (int count = 0; count < most_attempts; ++count) {
    if (previous && previous->is_system_error) std::this_thread::sleep_for(count * pause);
    const std::optional<ReadFault> fault = attempt();
    if (!fault) return {};
    if (!fault->is_system_error && fault == previous) return fault->cause;
    previous = fault;
  }
  throw SharedError(Error(
      fmt::format("cannot resume, since reading '{}' keeps failing: {}; nothing was changed, so try again, "
                  "or move that file away to resume without it",
                  file.string(), previous.value().cause)));
}

}  // namespace halocline
