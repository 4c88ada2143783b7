#include "io/case/materials_reader.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "io/case/field_reader.hpp"
#include "io/case/properties_reader.hpp"
#include "io/case/wall_reader.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

SurfaceFile read_surface_file(const Entry& entry, const Grid& grid, const fs::path& case_file) {
  constexpr std::array<std::string_view, 7> of_images{".tif", ".tiff", ".npy", ".h5", ".hdf5", ".nc", ".mat"};
  if (std::ranges::count(of_images, lower_case(fs::path(entry["file"].text()).extension().string())) > 0)
    entry["label"].fail("a file of cells needs this key: the value that the material's cells hold");
  const Entry& section = entry.section({"file", "scale", "offset", "label"});
  SurfaceFile surface{.file = read_input_path(section["file"], case_file)};
  if (section["scale"].given()) surface.scale = section["scale"].positive_number();
  if (const Entry offset = section["offset"]; offset.given()) {
    const int count = offset.list_size() == axis_count ? axis_count : grid.dimensions;
    for (int axis = 0; const Entry& item : offset.per_axis(count)) surface.offset[axis++] = item.number();
  }
  return surface;
}

LabelledCells read_labelled_cells(const Entry& entry, const fs::path& case_file) {
  const Entry& section = entry.section(dataset_keys_and("label"));
  LabelledCells cells{.image = {entry.key(), read_dataset_reference(section, case_file)}, .labels = {}};
  for (const Entry& label : section["label"].one_or_more()) cells.labels.push_back(label.number());
  std::ranges::sort(cells.labels);
  return cells;
}

decltype(Material::where) read_where(const Entry& entry, const Grid& grid, const fs::path& case_file) {
  if (!entry.is_map()) return entry.expression(field_variables(grid, false));
  if (entry["label"].given()) return read_labelled_cells(entry, case_file);
  return read_surface_file(entry, grid, case_file);
}

void check_name(const Entry& entry, const std::string& name, bool is_void) {
  constexpr std::array<std::string_view, 9> of_balance{"stored", "source", "decay", "x_min", "x_max",
                                                       "y_min",  "y_max",  "z_min", "z_max"};
  if (name.empty() || name.find_first_of(".\r\n") != std::string::npos)
    entry.fail(
        "a material's name goes into columns of history.csv, so it must be on one line, without a dot");
  if (is_void && std::ranges::count(of_balance, name) > 0)
    entry.fail(fmt::format("the column balance.{} has another meaning, so give the void another name", name));
}

/// A diffusivity is a conductivity with a heat capacity of 1, so it cannot be combined with an inherited one.
void check_inheritance(const Entry& section, const Entry& defaults, const Physics& physics) {
  const bool has_own = gives_conductivity(section);
  if (!has_own && physics.needs_every_cell_claimed)
    section["conductivity"].fail("this key is required, here or in " + defaults.key());
  if (section["diffusivity"].given() && defaults["heat_capacity"].given())
    section["diffusivity"].fail(defaults.key() + " gives a heat_capacity, so give a conductivity here");
  if (!has_own && section["heat_capacity"].given() && defaults["diffusivity"].given())
    section["heat_capacity"].fail(defaults.key() + " gives a diffusivity, so give a conductivity here too");
}

void read_body(const Entry& section, const Grid& grid, const Physics& physics, Material& body) {
  for (const char* key : {"velocity", "centre"}) {
    if (section[key].given() && !physics.is_carried_by_computed_flow)
      section[key].fail("this is for a body in a computed flow, and the case has none");
  }
  if (std::ranges::count(physics.walls, body.name, &Wall::name) > 0)
    section.fail(
        fmt::format("the columns force.{} are those of a wall, so give the body another name", body.name));
  if (section["velocity"].given()) {
    for (const Entry& item : section["velocity"].per_axis(grid.dimensions))
      body.velocity.push_back(item.expression(field_variables(grid, true)));
  }
  if (std::ranges::all_of(body.velocity, [](const Expression& one) { return one.constant() == 0; }))
    body.velocity.clear();
  if (section["centre"].given())
    std::ranges::transform(section["centre"].per_axis(grid.dimensions), body.centre.emplace().begin(),
                           &Entry::number);
}

/// With named fields, the keys of each field's medium stand under its name.
void check_keys_of_material(const FieldKeys& keys, const std::string& name) {
  const Entry whole = keys.root["materials"][name];
  if (!keys.name) {
    whole.section(property_keys_and({"where", "power", "void", "surface", "velocity", "centre"}));
    return;
  }
  std::vector<std::string> known = keys.root.field_names();
  for (const std::string& key : property_keys_and({"power", "surface"})) {
    if (whole[key].given() && std::ranges::count(known, key) == 0)
      whole[key].fail(
          fmt::format("with fields, this goes under a field's name: {}: {{{}: ...}}", *keys.name, key));
  }
  known.insert(known.end(), {"where", "void", "velocity", "centre"});
  whole.section(known);
  keys.in_material(name).section(property_keys_and({"power", "void", "surface"}));
}

Material read_material(const FieldKeys& keys, const std::string& name, const Grid& grid,
                       const Physics& physics) {
  check_keys_of_material(keys, name);
  const Entry whole = keys.root["materials"][name];
  const Entry section = keys.in_material(name);
  const Entry flag = section["void"].given() ? section["void"] : whole["void"];
  const bool is_void = flag.given() && flag.flag();
  check_name(whole, name, is_void);
  Material material{.name = name, .where = read_where(whole["where"], grid, keys.case_file)};
  read_body(whole, grid, physics, material);
  if (is_void) {
    for (const std::string& key : property_keys_and({"power"})) {
      if (section[key].given())
        section[key].fail("a void is outside the domain, so it has no properties, only a surface");
    }
    material.surface = read_surface(keys, name, grid);
    return material;
  }
  if (section["surface"].given())
    section["surface"].fail(
        "only a void has a surface; give 'void: true', or use contacts between materials");
  section.keep_one_of("source", "power");
  read_properties(section, keys, grid, material.properties);
  check_inheritance(section, keys.medium(), physics);
  if (section["power"].given()) material.power = section["power"].number();
  return material;
}

MaterialNumber read_material_in_contact(const Entry& entry, const std::vector<Material>& materials) {
  std::vector<std::string> names(materials.size());
  std::ranges::transform(materials, names.begin(), &Material::name);
  const auto number = static_cast<std::size_t>(std::ranges::find(names, entry.text()) - names.begin());
  if (names.empty()) entry.fail("a contact is between two materials, and the case has none");
  if (number == names.size())
    entry.fail(fmt::format("there is no material '{}'; {}", entry.text(), suggest(entry.text(), names)));
  if (materials[number].is_void())
    entry.fail(fmt::format("'{}' is a void; give its surface a transfer instead", entry.text()));
  return static_cast<MaterialNumber>(number);
}

Contact read_contact(const Entry& entry, const Physics& physics) {
  const Entry& section = entry.section({"between", "resistance", "field"});
  const Entry between = section["between"];
  if (!between.is_list() || between.one_or_more().size() != 2)
    between.fail("expected the names of two materials, such as [die, lid]");
  Contact contact{.resistance = section["resistance"].non_negative_number()};
  std::ranges::transform(between.one_or_more(), contact.between.begin(), [&](const Entry& name) {
    return read_material_in_contact(name, physics.materials);
  });
  std::ranges::sort(contact.between);
  if (contact.between[0] == contact.between[1]) between.fail("expected two different materials");
  if (std::ranges::count(physics.contacts, contact.between, &Contact::between) > 0)
    between.fail("an earlier contact is between the same two materials");
  return contact;
}

/// A contact without a field is for all.
bool is_for_field(const Entry& contact, const FieldKeys& keys) {
  if (!contact.is_map() || !contact["field"].given()) return true;
  const std::vector<std::string>& names = keys.root.field_names();
  const std::string name = contact["field"].text();
  if (std::ranges::count(names, name) == 0)
    contact["field"].fail(fmt::format("there is no field '{}'; {}", name, suggest(name, names)));
  return name == names[keys.number];
}

/// Beside real heat capacities, one of 1 is most likely an oversight.
void warn_of_unit_heat_capacity(const FieldKeys& keys, const Physics& physics) {
  const auto gives_capacity = [](const Material& one) { return one.properties.heat_capacity.has_value(); };
  if (keys.medium()["heat_capacity"].given() || std::ranges::none_of(physics.materials, gives_capacity))
    return;
  for (const Material& material : physics.materials) {
    if (!material.is_void() && !gives_capacity(material))
      keys.in_material(material.name)
          .warn(fmt::format("it has no heat_capacity, and {} gives none, so that is 1", keys.medium().key()));
  }
}

}  // namespace

void read_materials(const FieldKeys& keys, const Grid& grid, Physics& physics) {
  const Entry& root = keys.root;
  const std::vector<std::string> names = root["materials"].keys();
  if (names.size() > max_materials)
    root["materials"].fail(fmt::format("a case may have {} materials, not {}", max_materials, names.size()));
  for (const std::string& name : names) physics.materials.push_back(read_material(keys, name, grid, physics));
  warn_of_unit_heat_capacity(keys, physics);

  const Entry contacts = root["contacts"];
  if (!contacts.given() || (contacts.is_list() && contacts.list_size() == 0)) return;
  if (contacts.one_or_more().size() > max_contacts)
    contacts.fail(fmt::format("a case may have {} contacts", max_contacts));
  for (const Entry& item : contacts.one_or_more()) {
    if (is_for_field(item, keys)) physics.contacts.push_back(read_contact(item, physics));
  }
}

}  // namespace halocline
