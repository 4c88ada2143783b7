#pragma once

#include <functional>

#include "kernels/cpu/instruction_set.hpp"
#include "kernels/pass.hpp"

namespace halocline::cpu {

/// One stage of one row. Every pointer is to `count` adjacent values, one for each cell.
template <class Real>
struct RowJob {
  int count = 0;
  StageOf<Real> stage;
  std::array<std::array<const Real*, 5>, axis_count> lines;  ///< As in a Neighbourhood.
  std::array<const Real*, coefficient::count> own;
  std::array<const Real*, coefficient::face_count> upper;
  /// For the cells' lower and upper faces, 1 on a wall and 0 elsewhere. Only a flow needs them.
  std::array<std::array<const Real*, 2>, axis_count> on_wall;
  const Real* increments;
  Real* new_increments;  ///< May be `increments`.
  Real* new_values;
};

template <class Real>
using RowKernel = std::function<void(const RowJob<Real>&)>;

/// The vectorised loop for the formula of a pass.
template <class Real>
RowKernel<Real> make_row_kernel(const Pass& pass, InstructionSet instructions);

}  // namespace halocline::cpu
