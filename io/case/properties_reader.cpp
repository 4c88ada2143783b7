#include "io/case/properties_reader.hpp"

#include "io/case/field_reader.hpp"

namespace halocline {
namespace {

LatentHeat read_latent_heat(const Entry& entry) {
  const Entry& section = entry.section({"value", "between"});
  const std::string expected = "the start and the end of the melting, such as [1650, 1700]";
  const std::vector<Entry> ends = section["between"].items(expected);
  if (ends.size() != 2) section["between"].fail("expected " + expected);
  const LatentHeat heat{section["value"].non_negative_number(), ends[0].number(), ends[1].number()};
  if (heat.liquidus < heat.solidus) section["between"].fail("the lower value comes first");
  return heat;
}

}  // namespace

std::vector<std::string> property_keys_and(std::initializer_list<std::string> others) {
  std::vector<std::string> keys{"diffusivity", "conductivity", "heat_capacity",
                                "latent_heat", "source",       "decay"};
  keys.insert(keys.end(), others);
  return keys;
}

void read_properties(const Entry& section, const FieldKeys& keys, const Grid& grid, Properties& properties) {
  const auto read = [&](const Entry& entry) {
    return read_field(entry, keys.variables(grid), keys.case_file);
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
  Variables of_capacity = field_variables(grid, false);
  of_capacity.merge({variable_of_field(keys.number)});
  if (section["heat_capacity"].given())
    properties.heat_capacity = read_field(section["heat_capacity"], of_capacity, keys.case_file);
  if (section["latent_heat"].given()) properties.latent_heat = read_latent_heat(section["latent_heat"]);
  if (section["source"].given()) properties.source = read(section["source"]);
  if (section["decay"].given()) properties.decay = read(section["decay"]);
}

}  // namespace halocline
