#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "mpi/communicator.hpp"

namespace halocline {

inline constexpr std::size_t max_case_bytes = 1 << 20;

/// A case as a command line names it.
struct CaseRequest {
  std::filesystem::path file;
  std::vector<std::string> overrides{};           ///< "dotted.key=value"
  std::optional<std::filesystem::path> output{};  ///< Replaces the output folder, but not the case's text.
};

/// The text of a case file. Throws InputError.
std::string read_case_text(const std::filesystem::path& file);

/// Collective. The root reads it for all. Throws SharedError.
std::string read_case_text(const Communicator& communicator, const std::filesystem::path& file);

}  // namespace halocline
