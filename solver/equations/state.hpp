#pragma once

#include "solver/fields/field_pool.hpp"

namespace halocline {

/// A field for each of EquationPrograms::parts.
using State = std::vector<FieldPool::Loan>;

}  // namespace halocline
