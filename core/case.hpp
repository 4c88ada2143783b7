#pragma once

#include <optional>

#include "core/flow.hpp"
#include "core/physics.hpp"
#include "core/run_settings.hpp"

namespace halocline {

/// The values of `time.scheme`.
enum class SchemeChoice { euler, rk3, rkl2, implicit, steady };

inline std::vector<std::pair<std::string, SchemeChoice>> scheme_names() {
  using enum SchemeChoice;
  return {{"euler", euler}, {"rk3", rk3}, {"rkl2", rkl2}, {"implicit", implicit}, {"steady", steady}};
}

inline std::string name_of(SchemeChoice scheme) {
  return scheme_names().at(static_cast<std::size_t>(scheme)).first;
}

/// A steady solve counts its iterations as steps, and fails after this many.
inline constexpr Index most_steady_iterations = 1000;

/// A case file, validated key by key: what every run has, and the equation to solve.
struct Case : RunSettings {
  std::optional<Flow> flow;
  bool has_scalar = true;  ///< Only a case with a flow need not have one. The next four are about it.
  Physics physics;         ///< Without a scalar, only its materials count.
  FieldInput initial;
  bool gives_initial = true;  ///< A steady case need not. Its `initial` is then zero.
  std::optional<Expression> exact;

  SchemeChoice scheme = SchemeChoice::euler;
  std::optional<double> dt;  ///< Empty for `auto`.
  double tolerance = 1e-4;
  std::optional<double> until_steady;

  bool has_bodies() const { return flow && !physics.materials.empty(); }

  /// Every field that the case gives: those of the physics, and the initial one.
  std::vector<const FieldInput*> inputs() const {
    std::vector<const FieldInput*> all = physics.inputs();
    all.push_back(&initial);
    return all;
  }
};

}  // namespace halocline
