// The words for the back ends, in cases, on the command line and in outputs.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/run_settings.hpp"

namespace halocline {

inline std::vector<std::pair<std::string, BackendChoice>> backend_names() {
  return {{"auto", BackendChoice::automatic}, {"gpu", BackendChoice::gpu}, {"cpu", BackendChoice::cpu}};
}

inline std::string name_of(BackendChoice choice) {
  const auto names = backend_names();
  return std::ranges::find_if(names, [&](const auto& entry) { return entry.second == choice; })->first;
}

}  // namespace halocline
