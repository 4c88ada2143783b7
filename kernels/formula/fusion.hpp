#pragma once

#include "kernels/formula/program.hpp"
#include "kernels/formula/strip_shape.hpp"

namespace halocline::formula {

/// The shape that takes so many stages of a program, if there is one that fits a GPU.
std::optional<StripShape> strip_shape(const Program& program, int depth);

/// Of the parts of a program's state, which must all have the same precision.
int value_bytes(const Program& program);

}  // namespace halocline::formula
