// The whole source of each kernel that is compiled at run time.
#pragma once

#include <string>

#include "kernels/formula/program.hpp"
#include "kernels/formula/strip_shape.hpp"

namespace halocline::cuda {

inline constexpr const char* generated_kernel_name = "formula_kernel";

/// The cells that each thread takes, along each axis.
formula::Offset patch_of(const formula::Program& program);

/// The kernel takes CellTiles, Arguments, and the address of the maxima.
std::string cell_kernel_source(const formula::Program& program);

/// The kernel takes Strips and Arguments.
std::string strip_kernel_source(const formula::Program& program, const formula::StripShape& shape);

}  // namespace halocline::cuda
