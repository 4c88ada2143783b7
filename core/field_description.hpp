#pragma once

#include <string>

#include "core/location.hpp"

namespace halocline {

enum class FieldRole {
  state,    ///< A run needs it to continue. It goes into snapshots and checkpoints.
  restart,  ///< The same, but of no use to a reader. Of the snapshots, only a run's last has it.
  derived,  ///< It follows from the state, and goes into snapshots alone.
};

struct FieldDescription {
  /// The group in a file that holds the fields which only a restart needs.
  static constexpr const char* restart_group = "restart";

  std::string name;
  Location location = Location::centre;
  FieldRole role = FieldRole::state;
  bool has_voids = false;  ///< Whether some cells may be outside the domain, and so NaN in files.
  std::string vector{};  ///< For a field at the centres: the vector of which it is a component, if any. Those
                         ///< are listed in the order of the axes.

  bool is_of_state() const { return role != FieldRole::derived; }
  bool is_for_readers() const { return role != FieldRole::restart; }

  /// Its path in a file.
  std::string dataset() const { return is_for_readers() ? name : restart_group + ("/" + name); }
};

}  // namespace halocline
