#include "io/case/physics_reader.hpp"

#include "io/case/field_reader.hpp"
#include "io/case/materials_reader.hpp"
#include "io/case/properties_reader.hpp"
#include "io/case/wall_reader.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

void read_given_flow(const Entry& section, const Grid& grid, const fs::path& case_file, Physics& physics) {
  const Variables allowed = field_variables(grid, true);
  section.keep_one_of("velocity", "stream_function");
  if (const Entry stream = section["stream_function"]; stream.given()) {
    if (grid.dimensions == 3)
      stream.fail("a stream function describes a flow in 2D; in 3D, give the velocity");
    physics.stream_function = read_field(stream, allowed, case_file);
  }
  if (!section["velocity"].given()) return;
  for (const Entry& component : section["velocity"].per_axis(grid.dimensions))
    physics.velocity.push_back(read_field(component, allowed, case_file));
}

Physics with_own_medium(const FieldKeys& keys, const Grid& grid) {
  if (!keys.name) keys.medium().section(property_keys_and({"velocity", "stream_function"}));
  Physics physics;
  Properties& own = physics.defaults;
  for (FieldInput* input : {own.conductivity.data(), &*own.heat_capacity, &*own.source, &*own.decay})
    input->key.replace(0, input->key.find('.'), keys.medium().key());
  read_properties(keys.medium(), keys, grid, own);
  return physics;
}

}  // namespace

Physics read_physics(const FieldKeys& keys, Grid& grid) {
  Physics physics = with_own_medium(keys, grid);
  read_given_flow(keys.root["physics"], grid, keys.case_file, physics);
  // A named field need not diffuse. If any material gives it a conductivity, every cell needs one.
  const bool must_conduct =
      !keys.name || std::ranges::any_of(keys.root["materials"].keys(), [&](const std::string& name) {
        return gives_conductivity(keys.in_material(name));
      });
  physics.needs_every_cell_claimed = must_conduct && !gives_conductivity(keys.medium()) && !physics.flows();
  read_materials(keys, grid, physics);
  if (physics.needs_every_cell_claimed && std::ranges::all_of(physics.materials, &Material::is_void))
    keys.medium()["diffusivity"].fail("this key, or conductivity with heat_capacity, is required");
  physics.walls = read_walls(keys, grid);
  return physics;
}

Physics read_physics_in_flow(const FieldKeys& keys, const Grid& grid, const Flow& flow) {
  Physics physics = with_own_medium(keys, grid);
  for (const Entry& given_flow :
       {keys.root["physics"]["velocity"], keys.root["physics"]["stream_function"]}) {
    if (given_flow.given())
      given_flow.fail("the flow is computed; give its start as flow.initial, or leave out flow");
  }
  physics.is_carried_by_computed_flow = true;
  const FieldInput& capacity = *physics.defaults.heat_capacity;
  if (!(capacity.constant() > 0) &&
      (!capacity.may_change() || capacity.expression()->inputs().contains_position()))
    keys.medium()["heat_capacity"].fail(
        "a fluid carries its heat capacity along, so this must be one number above zero, or depend on the "
        "field alone");
  physics.walls = read_walls_in_flow(keys, grid, flow);
  read_materials(keys, grid, physics);
  return physics;
}

}  // namespace halocline
