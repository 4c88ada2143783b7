#pragma once

#include <optional>

#include "core/physics.hpp"
#include "core/run_settings.hpp"

namespace halocline {

/// The values of `time.scheme`.
enum class SchemeChoice { euler, rk3, rkl2 };

/// A case file, validated key by key: what every run has, and the equation to solve.
struct Case : RunSettings {
  Physics physics;
  FieldInput initial;
  std::optional<Expression> exact;
  SchemeChoice scheme = SchemeChoice::euler;
  std::optional<double> dt;  ///< Empty for `auto`.
  double tolerance = 1e-4;
  std::optional<double> until_steady;

  /// Every field that the case gives: those of the physics, and the initial one.
  std::vector<const FieldInput*> inputs() const {
    std::vector<const FieldInput*> all = physics.inputs();
    all.push_back(&initial);
    return all;
  }
};

}  // namespace halocline
