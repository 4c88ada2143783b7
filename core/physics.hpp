// The equation that a case poses: d(c u)/dt + div(c v u) = div(k grad u) + q - decay c u, and its walls.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/field_input.hpp"
#include "core/grid.hpp"
#include "core/wall_kind.hpp"

namespace halocline {

/// A stretch of a wall with one kind of condition. Its expressions are of position and time.
struct WallPart {
  WallKind kind = WallKind::flux;
  Expression where{1.0};
  Expression datum;  ///< The value, the flux into the domain, or the ambient value.
  Expression transfer;

  bool depends_on(Variable variable) const {
    return where.inputs().contains(variable) || datum.inputs().contains(variable) ||
           transfer.inputs().contains(variable);
  }

  friend bool operator==(const WallPart&, const WallPart&) = default;
};

struct Wall {
  int axis = 0;
  int side = lower_side;
  std::vector<WallPart> parts;  ///< The first that matches applies.

  std::string name() const { return axis_names[axis] + std::string(side == lower_side ? "_min" : "_max"); }
  std::string key() const { return "boundaries." + name(); }

  bool changes_in_time() const {
    return std::ranges::any_of(parts, [](const WallPart& part) { return part.depends_on(Variable::t); });
  }

  friend bool operator==(const Wall&, const Wall&) = default;
};

struct Physics {
  FieldInput conductivity{"physics.diffusivity", Expression(0.0)};
  FieldInput heat_capacity{"physics.heat_capacity", Expression(1.0)};
  FieldInput source{"physics.source", Expression(0.0)};
  FieldInput decay{"physics.decay", Expression(0.0)};
  std::vector<FieldInput> velocity;  ///< One for each axis, or none.
  std::optional<FieldInput> stream_function;
  std::vector<Wall> walls;

  bool flows() const { return !velocity.empty() || stream_function; }
  /// Whether conduction, source and decay come down to one constant diffusivity.
  bool has_only_diffusivity() const {
    return conductivity.constant() && heat_capacity.constant() > 0 && source.constant() == 0 &&
           decay.constant() == 0;
  }

  bool walls_change() const { return std::ranges::any_of(walls, &Wall::changes_in_time); }

  std::vector<const FieldInput*> inputs() const {
    std::vector all{&conductivity, &heat_capacity, &source, &decay};
    for (const FieldInput& component : velocity) all.push_back(&component);
    if (stream_function) all.push_back(&*stream_function);
    return all;
  }

  bool is_uniform() const {
    return std::ranges::all_of(inputs(),
                               [](const FieldInput* input) { return input->constant().has_value(); });
  }
};

}  // namespace halocline
