#pragma once

#include <functional>

#include "kernels/cpu/instruction_set.hpp"
#include "kernels/transport/pass.hpp"

namespace halocline::cpu {

/// The arguments for one stage on one row, which may run along any axis. Every pointer is to `count` adjacent
/// values, one for each cell.
template <class Real>
struct RowJob {
  int count = 0;
  StageOf<Real> stage;
  std::array<std::array<const Real*, 5>, axis_count> lines;  ///< As in a Neighbourhood.
  std::array<const Real*, coefficient::count> own;
  std::array<const Real*, coefficient::face_count> upper;
  /// Whether each face is a wall, as 1 or 0, since the loop would not vectorise over bool. Only formulas with
  /// a flow read it.
  std::array<std::array<const Real*, side_count>, axis_count> on_wall;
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
