// Warnings about a case that is valid, but may not give what the user expects.
#pragma once

#include "core/attributes.hpp"
#include "physics/medium_statistics.hpp"
#include "physics/walls/wall_use.hpp"

namespace halocline {

using Warning = std::optional<std::string>;

/// The texts of those warnings that are not empty.
std::vector<std::string> given_warnings(const std::vector<Warning>& warnings);

/// For an automatic step that is stable, but too long for a first-order scheme to follow the decay.
Warning coarse_decay_warning(const Case& setup, const MediumStatistics& medium, double dt);

/// For a given step that has left this error, over the scale of the solution, in the output at `time`.
Warning long_step_warning(double error, double time);

/// For a run that was to stop when steady, and has come to its end instead.
std::string unsteady_end_warning(const MediumStatistics& medium);

/// For a run that has no memory for the solve of its steady test.
std::string unconfirmed_stop_warning();

/// For a run that rounding has stopped while the field had yet to change by `shortfall` times its scale.
std::string frozen_warning(double shortfall);

/// For wall data whose switches could not be located, from `time` on.
Warning sampled_wall_warning(std::optional<double> time);

/// The warnings that do not depend on the time scheme, for a run that may last until `end`.
std::vector<std::string> physics_warnings(const Case& setup, const MediumStatistics& medium,
                                          const WallUse& walls, double end);

/// A warning about past steps is given only when the run ends, so it must outlast a resume.
void save_step_warning(const Warning& warning, Attributes& saved);
Warning saved_step_warning(const Attributes& saved);

/// `part` names a part of a wall.
std::string no_face_warning(const std::string& part);

}  // namespace halocline
