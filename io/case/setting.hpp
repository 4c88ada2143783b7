#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/key_locations.hpp"

namespace halocline {

/// A YAML value, and where it was given. Scalars stay text, since any number may be an expression.
struct Setting {
  enum class Kind { empty, scalar, list, map };

  Kind kind = Kind::map;
  std::string key;  ///< This value's key in its parent, if the parent is a map.
  std::string text;
  std::vector<Setting> children;
  KeyLocations::Location location;
  bool replaces_value_in_file = false;  ///< Whether it comes from --set, for a key that the file gives too.

  const Setting* find(std::string_view child_key) const;
  Setting* find(std::string_view child_key);
  void erase(std::string_view child_key);
};

/// Applies "dotted.key=YAML value" to a map. An empty value removes the key. Throws InputError.
void apply_override(Setting& root, const std::string& assignment);

std::string write_yaml(const Setting& root);

}  // namespace halocline
