#include "io/case/named_fields_reader.hpp"

#include <fmt/format.h>

#include "io/case/physics_reader.hpp"
#include "io/case/properties_reader.hpp"
#include "io/output/dataset_names.hpp"

namespace halocline {
namespace {

/// Whether a name is taken by a dataset of a snapshot, a key of a material, or the start of a column of
/// history.csv.
bool has_another_meaning(const std::string& name, bool has_flow) {
  constexpr std::array<std::string_view, 8> always{"where",    "void", "surface", "centre",
                                                   "velocity", "min",  "max",     "mean"};
  constexpr std::array<std::string_view, 11> in_flow{
      "vx", "vy", "vz", "p", "flow", "force", "torque", "vx_face", "vy_face", "vz_face", "p_guess"};
  return reserved_dataset_names().contains(name) || std::ranges::count(always, name) > 0 ||
         name.ends_with("_error") || (has_flow && std::ranges::count(in_flow, name) > 0);
}

void check_name_of_field(const Entry& root, const std::string& name) {
  const Entry entry = root["fields"][name];
  entry.blamed_for([&] { check_field_name(name); });
  if (has_another_meaning(name, root["flow"].given()))
    entry.fail(fmt::format("'{}' has another meaning in the case or its outputs; give the field another name",
                           name));
  for (const Entry& other : {root["constants"][name], root["tables"][name]}) {
    if (other.given()) other.fail("a field has this name too; give one of them another");
  }
}

void require_no_single_field(const Entry& root) {
  for (const char* key : {"initial", "exact", "boundaries"}) {
    if (root[key].given()) root[key].fail(fmt::format("with fields, each has its own: fields.NAME.{}", key));
  }
  for (const std::string& key : property_keys_and({})) {
    if (root["physics"][key].given())
      root["physics"][key].fail(fmt::format("with fields, each has its own: fields.NAME.{}", key));
  }
  root["physics"].section({"velocity", "stream_function"});
}

/// All fields have walls on the same axes. One that names none there is insulated.
void share_walls(const FieldKeys& keys, const Grid& grid, std::vector<Wall>& walls) {
  const Entry section = keys.own()["boundaries"];
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (!grid.walled[axis] || std::ranges::count(walls, axis, &Wall::axis) > 0) continue;
    for (const Entry& entry : {section[std::string{axis_names[axis]}], section["default"]}) {
      if (entry.is_word("periodic"))
        entry.fail(
            fmt::format("another field has walls along {}, so this one has them too", axis_names[axis]));
    }
    for (const int side : {lower_side, upper_side})
      walls.push_back(
          {.axis = axis, .side = side, .parts = {WallPart::insulated()}, .section = section.key()});
  }
  std::ranges::stable_sort(walls, {}, &Wall::axis);
}

}  // namespace

std::vector<std::string> read_field_names(const Entry& root) {
  if (!root["fields"].given()) return {"u"};
  std::vector<std::string> names = root["fields"].keys();
  if (names.empty() || std::ssize(names) > max_fields)
    root["fields"].fail(fmt::format("a case may have from 1 to {} fields, not {}", max_fields, names.size()));
  for (const std::string& name : names) check_name_of_field(root, name);
  return names;
}

void read_named_fields(const Entry& root, Case& setup) {
  require_no_single_field(root);
  std::vector<FieldKeys> all_keys;
  Grid with_walls = setup.grid;
  for (const std::string& name : root.field_names()) {
    const FieldKeys& keys =
        all_keys.emplace_back(FieldKeys{root, setup.file, name, static_cast<int>(all_keys.size())});
    keys.own().section(property_keys_and({"initial", "exact", "boundaries"}));
    Grid own = setup.grid;
    Scalar& field = setup.fields.emplace_back();
    field.name = name;
    field.physics = setup.flow ? read_physics_in_flow(keys, own, *setup.flow) : read_physics(keys, own);
    std::ranges::transform(with_walls.walled, own.walled, with_walls.walled.begin(), std::logical_or());
  }
  setup.grid = with_walls;
  for (const FieldKeys& keys : all_keys)
    share_walls(keys, setup.grid, setup.fields[keys.number].physics.walls);
  setup.names_its_fields = true;
}

}  // namespace halocline
