#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/case.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

/// A case as a command line names it.
struct CaseRequest {
  std::filesystem::path file;
  std::vector<std::string> overrides;  ///< "dotted.key=value"
};

/// The first line of the case text that a run writes.
inline constexpr std::string_view written_case_header = "# The case as Halocline ran it.\n";

/// Reads a case from its text, without opening any file that it names. Throws InputError.
Case parse_case(const std::string& text, const CaseRequest& request);

/// Reads a case from its file. Throws InputError.
Case load_case(const CaseRequest& request);

/// Collective. The root reads the file for all. Throws SharedError.
Case load_case(const Communicator& communicator, const CaseRequest& request);

}  // namespace halocline
