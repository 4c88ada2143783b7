#pragma once

#include "core/case.hpp"
#include "core/halo_layout.hpp"
#include "solver/equation.hpp"

namespace halocline {

/// What follows from a case and a rank count by arithmetic alone.
struct Plan {
  DiffusionEquation equation;
  Schedule schedule;
  Schedule::Forecast forecast;
  HaloLayout layout;
};

/// Throws InputError if the step is unstable or the ranks do not fit.
Plan make_plan(const Case& setup, int ranks);

/// Throws InputError if the ranks do not fit.
HaloLayout make_layout(const Case& setup, int ranks);

/// The case's step, or the automatic one. Throws InputError.
double choose_step(const Case& setup);

}  // namespace halocline
