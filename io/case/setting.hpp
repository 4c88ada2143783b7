#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/key_locations.hpp"

namespace halocline {

/// A YAML value with its origin. Scalars stay text, since every number is an expression.
struct Setting {
  enum class Kind { empty, scalar, list, map };

  Kind kind = Kind::map;
  std::string key;  ///< Within the parent, if that is a map.
  std::string text;
  std::vector<Setting> children;
  KeyLocations::Location location;

  const Setting* find(std::string_view child_key) const;
  Setting* find(std::string_view child_key);
  void erase(std::string_view child_key);
};

/// Applies "dotted.key=YAML value" to a map. An empty value removes the key. Throws InputError.
void apply_override(Setting& root, const std::string& assignment);

std::string write_yaml(const Setting& root);

}  // namespace halocline
