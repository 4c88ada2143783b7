// Warnings about what a case describes but its grid cannot see.
#pragma once

#include <string>
#include <vector>

#include "core/case.hpp"

namespace halocline {

/// At most one for each field and each wall.
std::vector<std::string> grid_warnings(const Case& setup);

}  // namespace halocline
