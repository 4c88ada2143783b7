#include "io/case/physics_reader.hpp"

#include "io/case/field_reader.hpp"
#include "io/case/materials_reader.hpp"
#include "io/case/properties_reader.hpp"
#include "io/case/wall_reader.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

void read_given_flow(const Entry& section, const Grid& grid, const fs::path& case_file, Physics& physics) {
  const Variables position = field_variables(grid, false);
  section.keep_one_of("velocity", "stream_function");
  if (const Entry stream = section["stream_function"]; stream.given()) {
    if (grid.dimensions == 3)
      stream.fail("a stream function describes a flow in 2D; in 3D, give the velocity");
    physics.stream_function = read_field(stream, position, case_file);
  }
  if (!section["velocity"].given()) return;
  for (const Entry& component : section["velocity"].per_axis(grid.dimensions))
    physics.velocity.push_back(read_field(component, position, case_file));
}

}  // namespace

Physics read_physics(const Entry& root, Grid& grid, const fs::path& case_file) {
  const Entry section = root["physics"].section(property_keys_and({"velocity", "stream_function"}));
  Physics physics;
  read_given_flow(section, grid, case_file, physics);
  read_properties(section, grid, case_file, physics.defaults);
  physics.needs_every_cell_claimed =
      !section["diffusivity"].given() && !section["conductivity"].given() && !physics.flows();
  read_materials(root, grid, case_file, physics);
  if (physics.needs_every_cell_claimed && std::ranges::all_of(physics.materials, &Material::is_void))
    section["diffusivity"].fail("this key, or conductivity with heat_capacity, is required");
  physics.walls = read_walls(root["boundaries"], grid, case_file);
  return physics;
}

Physics read_physics_in_flow(const Entry& root, const Grid& grid, const Flow& flow,
                             const fs::path& case_file) {
  const Entry section = root["physics"].section(property_keys_and({"velocity", "stream_function"}));
  for (const Entry& given_flow : {section["velocity"], section["stream_function"]}) {
    if (given_flow.given())
      given_flow.fail("the flow is computed; give its start as flow.initial, or leave out flow");
  }
  Physics physics;
  physics.is_carried_by_computed_flow = true;
  read_properties(section, grid, case_file, physics.defaults);
  if (!(physics.constant(Property::heat_capacity) > 0))
    section["heat_capacity"].fail(
        "a fluid carries its heat capacity along, so this must be one number above zero");
  physics.walls = read_walls_in_flow(root["boundaries"], grid, flow, case_file);
  read_materials(root, grid, case_file, physics);
  return physics;
}

}  // namespace halocline
