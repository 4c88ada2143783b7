#include "io/case/wall_keys.hpp"

#include <fmt/format.h>

#include "io/case/wall_map_reader.hpp"

namespace halocline {

const Entry& section_of_walls(const Entry& entry, const Grid& grid) {
  std::vector<std::string> keys;
  for (int axis = 0; axis < grid.dimensions; ++axis)
    keys.insert(keys.end(), {wall_name(axis, lower_side), wall_name(axis, upper_side), {axis_names[axis]}});
  keys.emplace_back("default");
  return entry.section(keys);
}

std::optional<Entry> entry_of_wall(const Entry& section, int axis, int side) {
  const Entry own = section[wall_name(axis, side)];
  const Entry of_axis = section[std::string(1, axis_names[axis])];
  if (own.given() && of_axis.is_word("periodic"))
    own.fail(fmt::format("a periodic axis has no walls; leave out this or {}", of_axis.key()));
  if (own.given()) return own;
  const Entry general = of_axis.given() ? of_axis : section["default"];
  return general.given() && !general.is_word("periodic") ? std::optional(general) : std::nullopt;
}

bool has_walls(const Entry& section, const Grid& grid, int axis, std::string_view example) {
  const std::array ends{entry_of_wall(section, axis, lower_side), entry_of_wall(section, axis, upper_side)};
  for (const int side : {lower_side, upper_side}) {
    if (ends[side] || grid.is_the_axis(axis, side)) continue;
    const std::string name = wall_name(axis, side);
    if (grid.is_radial(axis))
      section[name].fail(
          "the radius cannot be periodic, so this wall is required; give it, such as 'insulated'");
    if (const std::optional<Entry>& other = ends[opposite(side)]) {
      other->fail(fmt::format("an axis has walls at both ends or is periodic, so give {} too, such as {}",
                              name, example));
    }
  }
  return ends[upper_side].has_value();
}

DatumReader datum_reader(const Grid& grid, int axis, int side, const std::filesystem::path& case_file,
                         const Variables& allowed) {
  return [&grid, axis, side, &case_file, allowed](const Entry& datum) {
    return datum.is_map() ? read_wall_map(datum, grid, axis, side, case_file) : datum.expression(allowed);
  };
}

}  // namespace halocline
