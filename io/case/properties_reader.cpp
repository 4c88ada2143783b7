#include "io/case/properties_reader.hpp"

#include "io/case/field_reader.hpp"

namespace halocline {

std::vector<std::string> property_keys_and(std::initializer_list<std::string> others) {
  std::vector<std::string> keys{"diffusivity", "conductivity", "heat_capacity", "source", "decay"};
  keys.insert(keys.end(), others);
  return keys;
}

void read_properties(const Entry& section, const Grid& grid, const std::filesystem::path& case_file,
                     Properties& properties) {
  const auto read = [&](const Entry& entry) {
    return read_field(entry, field_variables(grid, false), case_file);
  };
  section.keep_one_of("diffusivity", "conductivity");
  if (section["diffusivity"].given() && section["heat_capacity"].given())
    section["heat_capacity"].fail(
        "this goes with conductivity; a diffusivity alone means a heat capacity of 1");
  if (const Entry k = section[section["diffusivity"].given() ? "diffusivity" : "conductivity"]; k.given()) {
    properties.conductivity.clear();
    for (const Entry& item : k.is_list() ? k.per_axis(grid.dimensions) : std::vector{k})
      properties.conductivity.push_back(read(item));
  }
  if (section["heat_capacity"].given()) properties.heat_capacity = read(section["heat_capacity"]);
  if (section["source"].given()) properties.source = read(section["source"]);
  if (section["decay"].given()) properties.decay = read(section["decay"]);
}

}  // namespace halocline
