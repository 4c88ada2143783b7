#include "io/case/wall_reader.hpp"

#include <fmt/format.h>

#include <functional>

#include "io/case/field_reader.hpp"
#include "io/case/wall_map_reader.hpp"

namespace halocline {
namespace {

/// Reads one of a wall's data, as an expression of position and time.
using DatumReader = std::function<Expression(const Entry&)>;

void keep_terms_that_go_together(const Entry& section) {
  section.keep_one_of("value", "flux");
  for (const char* other : {"value", "flux"}) section.keep_one_of(other, "total_flux");
  for (const char* term : {"transfer", "ambient"}) {
    for (const char* other : {"value", "total_flux"}) section.keep_one_of(other, term);
  }
  section.displace_if_set_anew({"flux"}, {"transfer", "ambient"});
}

/// The terms that add up: a flux, a transfer, or both.
void read_flux_and_transfer(const Entry& section, const DatumReader& read, WallPart& part) {
  if (section["flux"].given()) part.datum = read(section["flux"]);
  if (!section["transfer"].given() && !section["ambient"].given()) return;
  part.transfer = read(section["transfer"]);
  const Expression ambient = read(section["ambient"]);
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
  if (entry.is_word("periodic")) entry.fail("this is for a whole axis, as in 'x: periodic'");
  if (!entry.is_map()) entry.fail(expected);
  const Entry& section = entry.section({"where", "value", "flux", "total_flux", "transfer", "ambient"});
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
    read_flux_and_transfer(section, read, part);
  }
  return part;
}

std::vector<WallPart> read_wall_parts(const Entry& entry, const DatumReader& read) {
  std::vector<WallPart> parts;
  for (const Entry& item : entry.one_or_more()) {
    if (!parts.empty() && parts.back().covers_whole_wall())
      item.fail("this part can never apply, since the one before it has no 'where'");
    parts.push_back(read_wall_part(item, read));
  }
  return parts;
}

std::string wall_name(int axis, int side) { return Wall{axis, side, {}}.name(); }

/// The key that gives a wall: its own, that of its axis, or the default. Empty if the wall is not there.
std::optional<Entry> entry_of_wall(const Entry& section, int axis, int side) {
  const Entry own = section[wall_name(axis, side)];
  const Entry of_axis = section[std::string(1, axis_names[axis])];
  if (own.given() && of_axis.is_word("periodic"))
    own.fail(fmt::format("a periodic axis has no walls; leave out this or {}", of_axis.key()));
  if (own.given()) return own;
  const Entry general = of_axis.given() ? of_axis : section["default"];
  return general.given() && !general.is_word("periodic") ? std::optional(general) : std::nullopt;
}

/// Whether an axis has walls. Fails unless it has both or neither.
bool has_walls(const Entry& section, const Grid& grid, int axis) {
  const std::array ends{entry_of_wall(section, axis, lower_side), entry_of_wall(section, axis, upper_side)};
  for (const int side : {lower_side, upper_side}) {
    if (ends[side] || grid.is_the_axis(axis, side)) continue;
    const std::string name = wall_name(axis, side);
    if (grid.is_radial(axis))
      section[name].fail(
          "the radius cannot be periodic, so this wall is required; give it, such as 'insulated'");
    if (const std::optional<Entry>& other = ends[opposite(side)]) {
      other->fail(fmt::format(
          "an axis has walls at both ends or is periodic, so give {} too, such as {{flux: 0}}", name));
    }
  }
  return ends[upper_side].has_value();
}

Wall read_wall(const Entry& section, const Grid& grid, int axis, int side,
               const std::filesystem::path& case_file) {
  Wall wall{axis, side, {WallPart::insulated()}};
  if (grid.is_the_axis(axis, side) && !section[wall.name()].given()) return wall;
  wall.parts = read_wall_parts(entry_of_wall(section, axis, side).value(), [&](const Entry& datum) {
    return datum.is_map() ? read_wall_map(datum, grid, axis, side, case_file)
                          : datum.expression(field_variables(grid, true));
  });
  if (grid.is_the_axis(axis, side) && !wall.is_insulated()) {
    section[wall.name()].fail(
        "this is the axis, which has no area, so nothing can pass it; leave it out, or start the grid at a "
        "radius above 0");
  }
  return wall;
}

}  // namespace

std::vector<Wall> read_walls(const Entry& entry, Grid& grid, const std::filesystem::path& case_file) {
  std::vector<std::string> keys;
  for (int axis = 0; axis < grid.dimensions; ++axis)
    keys.insert(keys.end(), {wall_name(axis, lower_side), wall_name(axis, upper_side), {axis_names[axis]}});
  keys.emplace_back("default");
  const Entry& section = entry.section(keys);
  std::vector<Wall> walls;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    grid.walled[axis] = has_walls(section, grid, axis);
    if (!grid.walled[axis]) continue;
    for (const int side : {lower_side, upper_side})
      walls.push_back(read_wall(section, grid, axis, side, case_file));
  }
  return walls;
}

Wall read_surface(const Entry& entry, const std::string& void_name, const Grid& grid) {
  const auto read = [&](const Entry& datum) { return datum.expression(field_variables(grid, true)); };
  return {.parts = entry.given() ? read_wall_parts(entry, read) : std::vector{WallPart::insulated()},
          .void_name = void_name};
}

}  // namespace halocline
