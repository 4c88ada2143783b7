// The equation that a case poses: d(c u)/dt + div(c v u) = div(k grad u) + q - decay c u, and its walls.
#pragma once

#include <optional>
#include <vector>

#include "core/material.hpp"

namespace halocline {

struct Physics {
  /// The properties of the cells that no material claims, and those that a material does not give.
  /// Conductivity, heat capacity, source and decay are always set here.
  Properties defaults{.conductivity = {{"physics.diffusivity", Expression(0.0)}},
                      .heat_capacity = FieldInput{"physics.heat_capacity", Expression(1.0)},
                      .source = FieldInput{"physics.source", Expression(0.0)},
                      .decay = FieldInput{"physics.decay", Expression(0.0)}};
  /// Set if the case describes no medium but its materials, which must then fill the grid.
  bool needs_every_cell_claimed = false;

  std::vector<Material> materials;  ///< The first that claims a cell has it.
  std::vector<Contact> contacts;
  std::vector<FieldInput> velocity;  ///< One for each axis, or none.
  std::optional<FieldInput> stream_function;
  bool is_carried_by_computed_flow = false;
  std::vector<Wall> walls;  ///< The sides of the domain.

  MaterialNumber unclaimed() const { return static_cast<MaterialNumber>(materials.size()); }

  /// The numbers of all materials, and then the number of the unclaimed cells.
  std::vector<MaterialNumber> material_numbers() const;

  bool is_void(MaterialNumber number) const { return number != unclaimed() && materials[number].is_void(); }
  std::string flow_key() const { return stream_function ? "physics.stream_function" : "physics.velocity"; }
  bool has_only_labelled_materials() const {
    return std::ranges::all_of(materials,
                               [](const Material& one) { return one.labelled_cells() != nullptr; });
  }
  bool has_voids() const { return std::ranges::any_of(materials, &Material::is_void); }

  /// What gives a property in the cells of a material, or in the unclaimed ones. It is null for a void, and
  /// for the source of a material that has a power.
  const FieldInput* input_of(MaterialNumber number, Property property) const;

  /// Zero in a void.
  LatentHeat latent_heat_of(MaterialNumber number) const;

  /// Whether a property depends on t or on the fields in some material.
  bool may_change(Property property) const;

  bool has_latent_heat() const;

  /// Whether the equation is linear in its own field, knows no other, and changes in time only at its walls.
  bool is_linear() const;

  /// A property's value, if the case has no materials and gives it as a constant.
  std::optional<double> constant(Property property) const;

  /// Whether the case makes the source or the decay zero in every cell.
  bool lacks(Property property) const;

  /// Whether a property may differ from cell to cell along an axis.
  bool differs_along(Property property, int axis) const;

  /// Whether some material, or the rest, has a conductivity for each axis.
  bool is_anisotropic() const;

  /// Null, or zero, if the case gives no contact between the two.
  const Contact* find_contact(MaterialNumber first, MaterialNumber second) const;
  double contact_resistance(MaterialNumber first, MaterialNumber second) const;

  bool flows() const { return !velocity.empty() || stream_function || is_carried_by_computed_flow; }

  /// Of the fluid in a computed flow.
  double fluid_heat_capacity() const { return defaults.heat_capacity.value().constant().value(); }

  bool has_sliding_body() const { return std::ranges::any_of(materials, &Material::slides); }
  bool sliding_changes() const {
    return std::ranges::any_of(materials,
                               [](const Material& body) { return body.velocity_depends_on(Variable::t); });
  }

  /// Whether conductivity and heat capacity are constant and there is no source or decay, so that a constant
  /// diffusivity along each axis describes the medium. There may still be a flow.
  bool has_only_diffusivity() const;

  /// Whether every input is a constant, and there are no materials.
  bool is_uniform() const;

  /// The surfaces of voids that are not insulated.
  std::vector<const Wall*> open_surfaces() const;

  /// The walls, and then the open surfaces.
  std::vector<const Wall*> boundaries() const;

  bool walls_change() const { return std::ranges::any_of(boundaries(), &Wall::changes_in_time); }
  bool surfaces_change() const { return std::ranges::any_of(open_surfaces(), &Wall::changes_in_time); }

  /// Every field that the physics and the materials give, files of labels included.
  std::vector<const FieldInput*> inputs() const;
};

}  // namespace halocline
