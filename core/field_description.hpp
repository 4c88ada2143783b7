#pragma once

#include <string>

#include "core/location.hpp"

namespace halocline {

enum class FieldRole {
  state,    ///< A run needs it to continue. It goes into snapshots and checkpoints.
  derived,  ///< It follows from the state, and goes into snapshots alone.
};

struct FieldDescription {
  std::string name;  ///< Also the name of its dataset in files.
  Location location = Location::centre;
  FieldRole role = FieldRole::state;
  bool has_voids = false;  ///< Whether some cells may be outside the domain, and so NaN in files.
};

}  // namespace halocline
