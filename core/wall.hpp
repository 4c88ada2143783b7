// The boundary conditions that a case gives.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/expression/expression.hpp"
#include "core/grid.hpp"
#include "core/wall_kind.hpp"

namespace halocline {

/// A part of a wall with one kind of boundary condition. Its expressions may depend on position, time and
/// the fields.
struct WallPart {
  WallKind kind = WallKind::flux;
  Expression where{1.0};  ///< The part covers the faces at which this is not zero.
  /// The value, the flux into the domain, or the ambient value. For a flux that adds to a transfer, it is
  /// what would enter where u is 0: the flux plus the transfer times the ambient value.
  Expression datum{0.0};
  Expression transfer{0.0};
  // The terms that add up, as the case gives them. The datum holds the first two as well.
  Expression flux{0.0};
  Expression ambient{0.0};
  Expression emissivity{0.0};
  bool has_map = false;  ///< Whether one of them looks its values up in a map from a file.

  static WallPart insulated() { return {}; }

  bool covers_whole_wall() const { return where == WallPart().where; }

  bool moves() const { return where.inputs().contains(Variable::t); }

  bool radiates() const { return emissivity.constant() != 0; }

  std::array<const Expression*, 6> expressions() const {
    return {&where, &datum, &transfer, &flux, &ambient, &emissivity};
  }

  Variables inputs() const {
    Variables all;
    for (const Expression* expression : expressions()) all.merge(expression->inputs());
    return all;
  }

  bool depends_on(Variable variable) const { return inputs().contains(variable); }
  bool is_linear() const { return !radiates() && !inputs().contains_fields(); }

  friend bool operator==(const WallPart&, const WallPart&) = default;
};

/// A side of the domain, or the surface of a void.
struct Wall {
  int axis = 0;
  int side = lower_side;
  std::vector<WallPart> parts;             ///< At each face, the first part that covers it applies.
  std::optional<std::string> void_name{};  ///< Set for a surface, which has no axis and no side.
  /// Whether its closures depend on a computed flow through it, and that may change.
  bool follows_flow = false;
  std::string section = "boundaries";  ///< The key of what holds it: a field's walls, or a void.

  bool is_surface() const { return void_name.has_value(); }

  std::string name() const { return void_name.value_or(wall_name(axis, side)); }
  std::string key() const { return section + "." + (is_surface() ? "surface" : name()); }

  /// The key, with the number of one of the parts if there are several.
  std::string describe(const WallPart& part) const {
    return parts.size() == 1 ? key() : key() + ", part " + std::to_string(&part - parts.data() + 1);
  }

  bool has(WallKind kind) const { return std::ranges::count(parts, kind, &WallPart::kind) > 0; }

  bool has_only(WallKind kind) const {
    return std::ranges::count(parts, kind, &WallPart::kind) == std::ssize(parts);
  }
  bool is_insulated() const { return parts == std::vector{WallPart::insulated()}; }

  /// Whether what passes through some part depends on the field.
  bool draws_towards_a_value() const {
    return has(WallKind::value) || has(WallKind::transfer) || has(WallKind::flux_and_transfer);
  }

  /// Whether a face may belong to different parts at different times.
  bool parts_move() const {
    return std::ranges::any_of(parts, [](const WallPart& part) { return part.moves(); });
  }

  /// Whether the closures depend on how strong the flow through the wall is, and not just on its direction.
  bool needs_strength_of_flow() const {
    return has(WallKind::total_flux) || (has(WallKind::value) && parts_move());
  }

  /// Whether it changes in time how strongly the wall draws the field towards a value.
  bool conductance_changes() const {
    const auto transfer_changes = [](const WallPart& part) {
      return part.transfer.inputs().contains(Variable::t);
    };
    return std::ranges::any_of(parts, transfer_changes) || (parts_move() && draws_towards_a_value());
  }

  /// Whether all data that change in time are values of u: fixed ones and ambient ones.
  bool changes_only_values() const {
    return std::ranges::none_of(parts, [](const WallPart& part) {
      return part.transfer.inputs().contains(Variable::t) ||
             (!has_target_value(part.kind) && part.datum.inputs().contains(Variable::t));
    });
  }

  bool changes_in_time() const {
    return follows_flow ||
           std::ranges::any_of(parts, [](const WallPart& part) { return part.depends_on(Variable::t); });
  }

  friend bool operator==(const Wall&, const Wall&) = default;
};

}  // namespace halocline
