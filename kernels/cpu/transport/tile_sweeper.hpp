// The CPU's fused kernel for any formula, and for walls.
//
// A thread takes one tile through all the stages of a pass. Each stage sweeps the tile and the margin that
// the later stages still need. The intermediate results stay in the thread's cache.
#pragma once

#include <vector>

#include "kernels/cpu/transport/row_kernel.hpp"

namespace halocline::cpu {

/// Cuts the regions of a pass into tiles that are small enough for a TileSweeper.
std::vector<Box> sweeper_tiles(const Pass& pass);

template <class Real>
class TileSweeper {
 public:
  static constexpr Index max_tile_width = 512;

  TileSweeper();
  void advance(const Pass& pass, const Box& tile, const RowKernel<Real>& kernel);

 private:
  static constexpr Index max_row_length = max_tile_width + Index{2} * max_fused_steps + 16;
  using RowBuffer = std::array<Real, max_row_length>;

  void prepare_row(const StageFields& source, const StageFields& target);
  void gather_along_row(const FieldView& values);
  const Real* gather_across(const FieldView& values, int axis, int offset);
  void gather_coefficients();
  void mark_walls();

  const Real* values_from(const FieldView& view, const Index3& first, Index count);
  Real* copy_of(const FieldView& view, const Index3& first, Index count);
  Real* fresh_buffer() { return buffers_[used_buffers_++].data(); }
  GhostValues<Real> ghosts_of(int axis, int side, const Index3& cell, Real inside) const;
  Index distance_beyond(int axis, int side, Index position) const;

  std::array<std::vector<Real>, 2> stage_values_;  ///< After even and after odd stages.
  std::vector<Real> stage_increments_;
  std::array<RowBuffer, 32> buffers_{};  ///< Copies of rows that wrap around or include ghost values.
  RowBuffer zeros_{};
  RowBuffer ones_{};
  int used_buffers_ = 0;

  const Pass* pass_ = nullptr;
  Index3 start_{};  ///< The first cell of the current row.
  RowJob<Real> job_{};
};

}  // namespace halocline::cpu
