#pragma once

#include "core/halo_layout.hpp"
#include "problem/equation.hpp"
#include "problem/medium_survey.hpp"

namespace halocline {

/// The steps that follow from a case.
struct Plan {
  MediumSurvey survey;
  Schedule schedule;            ///< Under error control, its step is the first.
  Schedule::Forecast forecast;  ///< Under error control, only what the case itself fixes is to be trusted.
};

/// Throws InputError if the step is unstable, or the run too long.
Plan make_plan(const Case& setup, const MediumSurvey& survey);

/// As above, surveying the whole grid here.
Plan make_plan(const Case& setup);

/// Throws InputError if the ranks do not fit.
HaloLayout make_layout(const Case& setup, int ranks);

/// The case's step, or the automatic one. Throws InputError.
double choose_step(const Case& setup, const MediumSurvey& survey);

}  // namespace halocline
