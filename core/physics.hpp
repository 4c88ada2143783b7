// The equation that a case poses: d(c u)/dt + div(c v u) = div(k grad u) + q - decay c u, and its walls.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/field_input.hpp"
#include "core/grid.hpp"
#include "core/wall_kind.hpp"

namespace halocline {

/// A part of a wall with one kind of boundary condition. Its expressions may depend on position and time.
struct WallPart {
  WallKind kind = WallKind::flux;
  Expression where{1.0};  ///< The part covers the faces at which this is not zero.
  Expression datum;       ///< The value, the flux into the domain, or the ambient value.
  Expression transfer;

  bool covers_whole_wall() const { return where == WallPart().where; }

  bool moves() const { return where.inputs().contains(Variable::t); }

  bool depends_on(Variable variable) const {
    return where.inputs().contains(variable) || datum.inputs().contains(variable) ||
           transfer.inputs().contains(variable);
  }

  friend bool operator==(const WallPart&, const WallPart&) = default;
};

struct Wall {
  int axis = 0;
  int side = lower_side;
  std::vector<WallPart> parts;  ///< At each face, the first part that covers it applies.

  std::string name() const { return axis_names[axis] + std::string(side == lower_side ? "_min" : "_max"); }
  std::string key() const { return "boundaries." + name(); }

  /// The key, with the number of one of the parts if there are several.
  std::string describe(const WallPart& part) const {
    return parts.size() == 1 ? key() : key() + ", part " + std::to_string(&part - parts.data() + 1);
  }

  bool has(WallKind kind) const { return std::ranges::count(parts, kind, &WallPart::kind) > 0; }

  /// Whether a face may belong to different parts at different times.
  bool parts_move() const {
    return std::ranges::any_of(parts, [](const WallPart& part) { return part.moves(); });
  }

  /// Whether it changes in time how strongly the wall draws the field towards a value.
  bool conductance_changes() const {
    const auto transfer_changes = [](const WallPart& part) {
      return part.transfer.inputs().contains(Variable::t);
    };
    return std::ranges::any_of(parts, transfer_changes) ||
           (parts_move() && (has(WallKind::value) || has(WallKind::transfer)));
  }

  /// Whether all data that change in time are values of u: fixed ones and ambient ones.
  bool changes_only_values() const {
    return std::ranges::none_of(parts, [](const WallPart& part) {
      const bool is_flux = part.kind == WallKind::flux || part.kind == WallKind::total_flux;
      return (is_flux ? part.datum : part.transfer).inputs().contains(Variable::t);
    });
  }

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
  /// Whether conductivity and heat capacity are constant and there is no source or decay, so that one
  /// constant diffusivity describes the medium. There may still be a flow.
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
