// Tells a damaged file from one that could not be read just now.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "core/errors.hpp"

namespace halocline {

/// Why one attempt to read a file has failed.
struct ReadFault {
  bool is_system_error = false;  ///< A system call has failed, so the contents may well be good.
  std::string cause;

  static ReadFault of(const Error& error);

  friend bool operator==(const ReadFault&, const ReadFault&) = default;
};

/// Repeats `attempt` until it succeeds, or twice in a row finds the same fault in the contents. Returns that
/// fault. If neither happens within a few attempts, it throws SharedError.
///
/// Call it on all ranks if `attempt` is collective, and otherwise inside Communicator::on_root.
std::optional<std::string> find_damage(const std::filesystem::path& file,
                                       const std::function<std::optional<ReadFault>()>& attempt);

}  // namespace halocline
