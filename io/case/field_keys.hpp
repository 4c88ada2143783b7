#pragma once

#include <filesystem>

#include "core/grid.hpp"
#include "io/case/entry.hpp"
#include "io/case/field_reader.hpp"

namespace halocline {

/// Where a case gives the keys of one field: at its top for the field u, or under `fields.NAME`.
struct FieldKeys {
  const Entry& root;
  const std::filesystem::path& case_file;
  std::optional<std::string> name{};
  int number = 0;

  /// The section with `initial`, `exact` and `boundaries`.
  Entry own() const { return name ? root["fields"][*name] : root; }
  Entry medium() const { return name ? own() : root["physics"]; }

  Entry in_material(const std::string& material) const {
    return name ? root["materials"][material][*name] : root["materials"][material];
  }

  /// What its medium and its walls may depend on.
  Variables variables(const Grid& grid) const {
    Variables all = field_variables(grid, true);
    for (int field = 0; field < std::ssize(root.field_names()); ++field)
      all.merge({variable_of_field(field)});
    return all;
  }
};

}  // namespace halocline
