#include "io/case/flow_reader.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "io/case/field_reader.hpp"
#include "io/case/wall_keys.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

FlowWallPart read_flow_wall_part(const Entry& entry, const DatumReader& read, int dimensions) {
  const std::string expected = "expected no_slip, slip, a velocity or a pressure, such as {pressure: 0}";
  if (entry.is_word("no_slip")) return {};
  if (entry.is_word("slip")) return {.kind = FlowWallKind::slip};
  if (!entry.is_map()) entry.fail(expected);
  const Entry& section = entry.section({"where", "velocity", "pressure"});
  section.keep_one_of("velocity", "pressure");
  FlowWallPart part;
  const auto read_datum = [&](const Entry& datum) {
    part.has_map = part.has_map || datum.is_map();
    return read(datum);
  };
  if (section["where"].given()) part.where = read_datum(section["where"]);
  if (section["pressure"].given()) {
    part.kind = FlowWallKind::open;
    part.pressure = read_datum(section["pressure"]);
  } else if (section["velocity"].is_word("slip")) {
    part.kind = FlowWallKind::slip;
  } else if (!section["velocity"].given()) {
    entry.fail(expected);
  } else if (!section["velocity"].is_word("no_slip")) {
    std::ranges::transform(section["velocity"].per_axis(dimensions), part.velocity.begin(), read_datum);
  }
  return part;
}

FlowWall read_flow_wall(const Entry& section, const Grid& grid, int axis, int side,
                        const fs::path& case_file) {
  constexpr std::size_t most_parts = 255;
  const Entry entry = entry_of_wall(section, axis, side).value();
  FlowWall wall{axis, side,
                read_wall_parts(entry, datum_reader(grid, axis, side, case_file, field_variables(grid, true)),
                                [&](const Entry& item, const DatumReader& read) {
                                  return read_flow_wall_part(item, read, grid.dimensions);
                                })};
  if (wall.parts.size() > most_parts)
    entry.fail(fmt::format("a wall of a flow may have {} parts", most_parts));
  // A face cannot change its kind during the run, since the solvers' equations are set up for that kind.
  if (std::ranges::any_of(wall.parts, &FlowWallPart::moves) && !wall.has_only(FlowWallKind::velocity))
    entry.fail("'where' may depend on t only if all parts of the wall give a velocity");
  return wall;
}

std::vector<FlowWall> read_flow_walls(const Entry& entry, Grid& grid, const fs::path& case_file) {
  const Entry& section = section_of_walls(entry, grid);
  std::vector<FlowWall> walls;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    grid.walled[axis] = has_walls(section, grid, axis, "no_slip");
    for (int side = 0; side < side_count && grid.walled[axis]; ++side)
      walls.push_back(read_flow_wall(section, grid, axis, side, case_file));
  }
  return walls;
}

void read_mean_velocity(const Entry& entry, const Grid& grid, Flow& flow) {
  std::vector<std::string> keys(grid.dimensions);
  for (int axis = 0; axis < grid.dimensions; ++axis) keys[axis] = axis_names[axis];
  if (entry.given() && !entry.is_map())
    entry.fail("expected a number for each axis that is held, such as {x: 1}");
  const Entry& section = entry.section(keys);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const Entry mean = section[keys[axis]];
    if (!mean.given()) continue;
    if (grid.walled[axis])
      mean.fail("a mean is held only along a periodic axis; between walls, give an inlet or two pressures");
    flow.mean_velocity[axis] = mean.number();
  }
}

/// It has no components if it is not given.
std::vector<Expression> read_vector(const Entry& entry, const Grid& grid) {
  std::vector<Expression> components;
  if (!entry.given()) return components;
  for (const Entry& item : entry.per_axis(grid.dimensions))
    components.push_back(item.expression(field_variables(grid, true)));
  return components;
}

std::vector<FieldInput> read_initial_velocity(const Entry& entry, const Grid& grid,
                                              const fs::path& case_file) {
  if (!entry.given()) return std::vector(grid.dimensions, FieldInput{entry.key(), Expression(0.0)});
  std::vector<FieldInput> components;
  for (const Entry& item : entry.per_axis(grid.dimensions))
    components.push_back(read_field(item, field_variables(grid, true), case_file));
  return components;
}

Buoyancy read_buoyancy(const Entry& entry, const Entry& root, const Grid& grid) {
  const Entry& section = entry.section({"field", "gravity", "expansion", "reference"});
  if (!root["physics"].given() && !root["initial"].given() && !root["fields"].given())
    entry.fail("buoyancy comes from a carried field, which needs physics and initial");
  const std::vector<std::string>& names = root.field_names();
  if (!section["field"].given() && names.size() > 1)
    section["field"].fail("this key is required; " + list_choices(names));
  const std::string field = section["field"].given() ? section["field"].text() : names.front();
  if (std::ranges::count(names, field) == 0)
    section["field"].fail(root["fields"].given()
                              ? fmt::format("there is no field '{}'; {}", field, suggest(field, names))
                              : "the carried field is called u");
  Buoyancy buoyancy{.expansion = section["expansion"].number(), .reference = {}, .field = field};
  std::ranges::transform(section["gravity"].per_axis(grid.dimensions), buoyancy.gravity.begin(),
                         &Entry::number);
  if (section["reference"].given()) buoyancy.reference = section["reference"].number();
  return buoyancy;
}

double read_tolerance(const Entry& entry, Precision precision) {
  if (!entry.given()) return Flow::usual_tolerance(precision);
  const double tolerance = entry.positive_number();
  const double least = precision == Precision::float64 ? 1e-15 : 5e-7;
  if (tolerance < least)
    entry.fail(fmt::format("{} precision cannot meet a tolerance below {}", name_of(precision), least));
  return tolerance;
}

}  // namespace

Flow read_flow(const Entry& root, Grid& grid, Precision precision, const fs::path& case_file) {
  const Entry section = root["flow"].section({"viscosity", "density", "initial", "exact", "force",
                                              "mean_velocity", "buoyancy", "tolerance", "boundaries"});
  if (grid.is_radial(0)) root["grid"]["geometry"].fail("a flow is computed only on a cartesian grid");
  Flow flow;
  flow.viscosity = section["viscosity"].non_negative_number();
  if (section["density"].given()) flow.density = section["density"].positive_number();
  flow.tolerance = read_tolerance(section["tolerance"], precision);
  flow.walls = read_flow_walls(section["boundaries"], grid, case_file);
  flow.initial = read_initial_velocity(section["initial"], grid, case_file);
  flow.exact = read_vector(section["exact"], grid);
  flow.force = read_vector(section["force"], grid);
  flow.force.resize(grid.dimensions, Expression(0.0));
  read_mean_velocity(section["mean_velocity"], grid, flow);
  if (section["buoyancy"].given()) {
    for (const Entry& item : section["buoyancy"].one_or_more())
      flow.buoyancy.push_back(read_buoyancy(item, root, grid));
  }
  if (const Entry courant = root["time"]["courant"]; courant.given()) {
    flow.courant = courant.positive_number();
    if (flow.courant > Flow::most_courant)
      courant.fail(fmt::format("the steps are unstable above {}", Flow::most_courant));
  }
  return flow;
}

}  // namespace halocline
