// Warnings about a case that is valid, but may not give what the user expects.
#pragma once

#include "physics/medium_statistics.hpp"

namespace halocline {

using Warning = std::optional<std::string>;

/// The texts of those warnings that are not empty.
std::vector<std::string> given_warnings(std::initializer_list<Warning> warnings);

/// For a step so small that rounding may freeze the field.
Warning stagnation_warning(const Case& setup, const MediumStatistics& medium, double dt,
                           const FieldStatistics& initial);

/// For an automatic step that is stable, but too long for a first-order scheme to follow the decay.
Warning coarse_decay_warning(const Case& setup, const MediumStatistics& medium, double dt);

/// For a given step that has left this error, over the scale of the solution, in the output at `time`.
Warning long_step_warning(double error, double time);

/// For wall data whose switches could not be located, from `time` on.
Warning sampled_wall_warning(std::optional<double> time);

/// The warnings that do not depend on the time scheme.
std::vector<std::string> physics_warnings(const Case& setup, const MediumStatistics& medium);

}  // namespace halocline
