#pragma once

#include <optional>
#include <string>

#include "io/snapshot_header.hpp"
#include "solver/plan.hpp"

namespace halocline {

/// What is known of the run that a folder holds.
struct EarlierRun {
  Case setup;
  std::optional<double> dt{};
  std::optional<std::uint64_t> initial_checksum{};
  std::optional<std::string> input_checksums{};
};

/// The case that a run in the folder of `setup` has written.
Case parse_earlier_case(const Case& setup, const std::string& text);

/// The checksums of the medium's input files, as a checkpoint holds them.
std::string format_input_checksums(const Case& setup, const MediumSurvey& survey);

/// Throws an InputError that names the difference if `setup`, which starts as `fresh`, cannot continue the
/// earlier run.
///
/// Values are compared, not their spelling. The end, the output times, and how the case is run may change.
void require_same_problem(const Case& setup, const MediumSurvey& survey, const RestartState& fresh,
                          const EarlierRun& earlier);

}  // namespace halocline
