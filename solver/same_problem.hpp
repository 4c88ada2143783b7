#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/case.hpp"

namespace halocline {

/// What is known of the run that a folder holds.
struct EarlierRun {
  std::string case_text;
  std::optional<double> dt;
  std::optional<std::uint64_t> initial_checksum;
};

/// Throws an InputError that names the difference if `setup` cannot continue the earlier run.
///
/// Values are compared, not their spelling. The end, the outputs, and how the case is run may change.
void require_same_problem(const Case& setup, std::uint64_t initial_checksum, const EarlierRun& earlier);

}  // namespace halocline
