#include "io/output/dataset_names.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "core/expression/lexer.hpp"
#include "core/grid.hpp"

namespace halocline {

std::string coordinates_name(int axis, Location location) {
  return axis_names[axis] + std::string(location == faces_normal_to(axis) ? "_face" : "");
}

std::string edges_name(int axis) { return axis_names[axis] + std::string("_edge"); }

std::map<std::string, std::vector<FieldDescription>> vectors_among(std::span<const FieldDescription> fields) {
  std::map<std::string, std::vector<FieldDescription>> vectors;
  for (const FieldDescription& field : fields) {
    if (!field.vector.empty()) vectors[field.vector].push_back(field);
  }
  return vectors;
}

std::string vector_dataset(const std::string& name) { return vector_group + ("/" + name); }

std::set<std::string> reserved_dataset_names() {
  std::set<std::string> taken{"time", vector_group, FieldDescription::restart_group};
  for (int axis = 0; axis < axis_count; ++axis)
    taken.insert({coordinates_name(axis, Location::centre), coordinates_name(axis, faces_normal_to(axis)),
                  edges_name(axis)});
  return taken;
}

void check_field_names(std::span<const FieldDescription> fields) {
  std::set<std::string> taken = reserved_dataset_names();
  for (const FieldDescription& field : fields) {
    if (is_name(field.name) && taken.insert(field.name).second) continue;
    throw InputError(fmt::format(
        "a field cannot be called '{}'; a name is letters, digits and underscores, and is not that of a "
        "coordinate or of another field",
        field.name));
  }
}

}  // namespace halocline
