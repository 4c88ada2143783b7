#include "io/case/physics_reader.hpp"

#include <fmt/format.h>

#include "io/case/field_reader.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

void read_flow(const Entry& section, const Grid& grid, const fs::path& case_file, Physics& physics) {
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

void read_medium(const Entry& section, const Grid& grid, const fs::path& case_file, Physics& physics) {
  const auto read = [&](const char* key, FieldInput& input) {
    if (section[key].given()) input = read_field(section[key], field_variables(grid, false), case_file);
  };
  section.keep_one_of("diffusivity", "conductivity");
  if (section["diffusivity"].given() && section["heat_capacity"].given())
    section["heat_capacity"].fail(
        "this goes with conductivity; a diffusivity alone means a heat capacity of 1");
  if (!section["diffusivity"].given() && !section["conductivity"].given() && !physics.flows())
    section["diffusivity"].fail("this key, or conductivity with heat_capacity, is required");
  read("diffusivity", physics.conductivity);
  read("conductivity", physics.conductivity);
  read("heat_capacity", physics.heat_capacity);
  read("source", physics.source);
  read("decay", physics.decay);
}

WallPart read_wall_part(const Entry& entry, const Variables& allowed) {
  const Entry& section = entry.section({"where", "value", "flux", "total_flux", "transfer", "ambient"});
  section.keep_one_of("value", "flux");
  for (const char* other : {"value", "flux"}) section.keep_one_of(other, "total_flux");
  for (const char* other : {"value", "flux", "total_flux"}) {
    section.keep_one_of(other, "transfer");
    section.keep_one_of(other, "ambient");
  }
  WallPart part;
  if (section["where"].given()) part.where = section["where"].expression(allowed);
  if (section["value"].given()) {
    part.kind = WallKind::value;
    part.datum = section["value"].expression(allowed);
  } else if (section["flux"].given()) {
    part.datum = section["flux"].expression(allowed);
  } else if (section["total_flux"].given()) {
    part.kind = WallKind::total_flux;
    part.datum = section["total_flux"].expression(allowed);
  } else if (section["transfer"].given() || section["ambient"].given()) {
    part.kind = WallKind::transfer;
    part.transfer = section["transfer"].expression(allowed);
    part.datum = section["ambient"].expression(allowed);
  } else {
    entry.fail(
        "expected a value, a flux, a total_flux, or a transfer with an ambient value, such as {flux: 0}");
  }
  return part;
}

std::vector<WallPart> read_wall_parts(const Entry& entry, const Variables& allowed) {
  std::vector<WallPart> parts;
  for (const Entry& item : entry.one_or_more()) {
    if (!parts.empty() && parts.back().covers_whole_wall())
      item.fail("this part can never apply, since the one before it has no 'where'");
    parts.push_back(read_wall_part(item, allowed));
  }
  return parts;
}

std::vector<Wall> read_walls(const Entry& entry, Grid& grid) {
  std::vector<Wall> possible;
  std::vector<std::string> names;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    for (const int side : {lower_side, upper_side})
      names.push_back(possible.emplace_back(Wall{axis, side, {}}).name());
  }
  const Entry& section = entry.section(names);
  std::vector<Wall> walls;
  for (Wall& wall : possible) {
    const Entry given = section[wall.name()];
    if (!given.given()) continue;
    if (const std::string other = Wall{wall.axis, opposite(wall.side), {}}.name(); !section[other].given())
      given.fail(fmt::format(
          "an axis has walls at both ends or is periodic, so give {} too, such as {{flux: 0}}", other));
    wall.parts = read_wall_parts(given, field_variables(grid, true));
    grid.walled[wall.axis] = true;
    walls.push_back(std::move(wall));
  }
  return walls;
}

}  // namespace

Variables field_variables(const Grid& grid, bool of_time) {
  Variables variables{Variable::x, Variable::y, Variable::cell};
  if (grid.dimensions == 3) variables.merge({Variable::z});
  if (of_time) variables.merge({Variable::t});
  return variables;
}

Physics read_physics(const Entry& root, Grid& grid, const fs::path& case_file) {
  const Entry section = root["physics"].section(
      {"diffusivity", "conductivity", "heat_capacity", "source", "decay", "velocity", "stream_function"});
  Physics physics;
  read_flow(section, grid, case_file, physics);
  read_medium(section, grid, case_file, physics);
  physics.walls = read_walls(root["boundaries"], grid);
  return physics;
}

}  // namespace halocline
