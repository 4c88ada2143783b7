// Warnings about what a case describes but its grid cannot see.
#pragma once

#include <string>
#include <vector>

#include "physics/feature_search.hpp"
#include "solver/transport/warnings.hpp"

namespace halocline {

/// As find_unseen_feature. `subject` starts the message.
Warning feature_warning(const std::string& subject, const Expression& expression, Quantity quantity,
                        const Lattice& lattice, const Moment& moment = {}, double effort = 1);

/// The same for a field, unless it is from a file.
Warning field_warning(const FieldInput& input, Quantity quantity, const Lattice& lattice);

/// At most one for each field and each wall.
std::vector<std::string> grid_warnings(const Case& setup);

}  // namespace halocline
