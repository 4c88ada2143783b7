#include "io/case/wall_reader.hpp"

#include <fmt/format.h>

#include "io/case/wall_keys.hpp"

namespace halocline {
namespace {

void keep_terms_that_go_together(const Entry& section) {
  section.keep_one_of("value", "flux");
  for (const char* other : {"value", "flux"}) section.keep_one_of(other, "total_flux");
  for (const char* term : {"transfer", "ambient", "emissivity"}) {
    for (const char* other : {"value", "total_flux"}) section.keep_one_of(other, term);
  }
  section.displace_if_set_anew({"flux"}, {"transfer", "ambient", "emissivity"});
}

/// The terms that add up: a flux, a transfer and radiation.
void read_added_terms(const Entry& section, const DatumReader& read, WallPart& part) {
  if (section["flux"].given()) part.datum = part.flux = read(section["flux"]);
  const Entry emissivity = section["emissivity"];
  if (!section["transfer"].given() && !section["ambient"].given() && !emissivity.given()) return;
  if (section["transfer"].given() || !emissivity.given()) part.transfer = read(section["transfer"]);
  if (emissivity.given()) part.emissivity = read(emissivity);
  const Expression& ambient = part.ambient = read(section["ambient"]);
  if (const double constant = part.emissivity.constant().value_or(0); !(constant >= 0 && constant <= 1))
    emissivity.fail(fmt::format("the value must be from 0 to 1, not {}", constant));
  if (part.radiates() && ambient.constant().value_or(0) < 0)
    section["ambient"].fail("radiation needs temperatures in kelvin, so this must not be negative");
  part.kind = part.datum.constant() == 0 ? WallKind::transfer : WallKind::flux_and_transfer;
  part.datum = part.kind == WallKind::transfer
                   ? ambient
                   : Expression(operator_named("+"),
                                {part.datum, Expression(operator_named("*"), {part.transfer, ambient})});
}

WallPart read_wall_part(const Entry& entry, const DatumReader& read) {
  const std::string expected =
      "expected 'insulated', a value, a flux, a total_flux, or a transfer with an ambient value, such as "
      "{flux: 0}";
  if (entry.is_word("insulated")) return WallPart::insulated();
  if (!entry.is_map()) entry.fail(expected);
  const Entry& section =
      entry.section({"where", "value", "flux", "total_flux", "transfer", "emissivity", "ambient"});
  keep_terms_that_go_together(section);
  if (std::ssize(section.keys()) == (section["where"].given() ? 1 : 0)) entry.fail(expected);
  WallPart part;
  part.has_map =
      std::ranges::any_of(section.keys(), [&](const std::string& key) { return section[key].is_map(); });
  if (section["where"].given()) part.where = read(section["where"]);
  if (section["value"].given()) {
    part.kind = WallKind::value;
    part.datum = read(section["value"]);
  } else if (section["total_flux"].given()) {
    part.kind = WallKind::total_flux;
    part.datum = read(section["total_flux"]);
  } else {
    read_added_terms(section, read, part);
  }
  return part;
}

Wall read_wall(const FieldKeys& keys, const Grid& grid, int axis, int side) {
  const Entry section = keys.own()["boundaries"];
  Wall wall{.axis = axis, .side = side, .parts = {WallPart::insulated()}, .section = section.key()};
  if (!entry_of_wall(section, axis, side) || (grid.is_the_axis(axis, side) && !section[wall.name()].given()))
    return wall;
  wall.parts =
      read_wall_parts(entry_of_wall(section, axis, side).value(),
                      datum_reader(grid, axis, side, keys.case_file, keys.variables(grid)), read_wall_part);
  if (grid.is_the_axis(axis, side) && !wall.is_insulated()) {
    section[wall.name()].fail(
        "this is the axis, which has no area, so nothing can pass it; leave it out, or start the grid at a "
        "radius above 0");
  }
  return wall;
}

/// A default is for the walls that the flow has, and so leaves its periodic axes alone.
void require_no_walls(const Entry& section, int axis) {
  for (const std::string& key :
       {wall_name(axis, lower_side), wall_name(axis, upper_side), std::string{axis_names[axis]}}) {
    if (section[key].given() && !section[key].is_word("periodic"))
      section[key].fail(
          "the flow is periodic along this axis; give it walls in flow.boundaries, or leave this out");
  }
}

Wall read_wall_in_flow(const FieldKeys& keys, const Grid& grid, const FlowWall& of_flow) {
  const Entry section = keys.own()["boundaries"];
  if (const Entry of_axis = section[std::string{axis_names[of_flow.axis]}]; of_axis.is_word("periodic"))
    of_axis.fail("the flow has walls on this axis, so the field has them too");
  Wall wall = read_wall(keys, grid, of_flow.axis, of_flow.side);
  // A wall with a value depends only on the flow's direction. That can change only at an open wall, or at an
  // inlet that depends on t.
  const bool may_turn =
      of_flow.has(FlowWallKind::open) || (of_flow.has_given_flow() && of_flow.changes_in_time());
  wall.follows_flow = (wall.needs_strength_of_flow() && of_flow.lets_fluid_through()) ||
                      (wall.has(WallKind::value) && may_turn);
  return wall;
}

}  // namespace

std::vector<Wall> read_walls_in_flow(const FieldKeys& keys, const Grid& grid, const Flow& flow) {
  const Entry section = section_of_walls(keys.own()["boundaries"], grid);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (!grid.walled[axis]) require_no_walls(section, axis);
  }
  std::vector<Wall> walls;
  for (const FlowWall& of_flow : flow.walls) walls.push_back(read_wall_in_flow(keys, grid, of_flow));
  if (const Entry general = section["default"];
      walls.empty() && general.given() && !general.is_word("periodic"))
    general.fail("the flow has no walls; give it some in flow.boundaries, or leave this out");
  return walls;
}

std::vector<Wall> read_walls(const FieldKeys& keys, Grid& grid) {
  const Entry section = section_of_walls(keys.own()["boundaries"], grid);
  std::vector<Wall> walls;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    grid.walled[axis] = has_walls(section, grid, axis, "{flux: 0}");
    if (!grid.walled[axis]) continue;
    for (const int side : {lower_side, upper_side}) walls.push_back(read_wall(keys, grid, axis, side));
  }
  return walls;
}

Wall read_surface(const FieldKeys& keys, const std::string& void_name, const Grid& grid) {
  const Entry entry = keys.in_material(void_name)["surface"];
  const auto read = [&](const Entry& datum) { return datum.expression(keys.variables(grid)); };
  return {.parts = entry.given() ? read_wall_parts(entry, read, read_wall_part)
                                 : std::vector{WallPart::insulated()},
          .void_name = void_name,
          .section = keys.in_material(void_name).key()};
}

}  // namespace halocline
