// The CPU's fused kernel for any formula, and for walls.
//
// A thread takes one tile through all the stages of a pass. Each stage sweeps the tile, row by row, and the
// margin that the later stages still need. The intermediate results stay in the thread's cache.
//
// In a narrow region the rows run along y or z. The tile is then turned as it is loaded and stored, so that
// the values of a row are adjacent all the same. The formula still sees each axis under its own name.
#pragma once

#include <vector>

#include "kernels/cpu/transport/row_kernel.hpp"
#include "kernels/cpu/transport/strided_view.hpp"

namespace halocline::cpu {

struct SweptTile {
  Box box;
  int axis = 0;  ///< Along which its rows run.
};

/// The axis along which the rows of a region's tiles run.
int sweep_axis(const Pass& pass, const Box& region);

/// Cuts the regions of a pass into tiles that are small enough for a TileSweeper.
std::vector<SweptTile> sweeper_tiles(const Pass& pass);

template <class Real>
class TileSweeper {
 public:
  static constexpr Index max_tile_width = 512;

  TileSweeper();
  void advance(const Pass& pass, const SweptTile& tile, const RowKernel<Real>& kernel);

 private:
  static constexpr Index max_row_length = max_tile_width + Index{2} * max_fused_steps + 16;
  using RowBuffer = std::array<Real, max_row_length>;
  using View = StridedView<Real>;

  /// What a stage reads or writes, as in StageFields.
  struct Views {
    View values;
    View increments;
  };

  View scratch(std::vector<Real>& storage, const Box& box) const;
  View load(const FieldView& field, const Box& box, std::vector<Real>& storage) const;
  void load_coefficients(const Box& cells);
  void sweep(const Box& box, const Views& source, const Views& target, const RowKernel<Real>& kernel);

  void prepare_row(const Views& source, const Views& target);
  void gather_along_row(const View& values);
  const Real* gather_across(const View& values, int axis, int offset);
  void gather_coefficients();
  void mark_walls();

  const Real* values_from(const View& view, const Index3& first, Index count);
  Real* copy_of(const View& view, const Index3& first, Index count);
  Real* fresh_buffer() { return buffers_[used_buffers_++].data(); }
  Index distance_beyond(int axis, int side, Index position) const;

  std::array<std::vector<Real>, 2> stage_values_;  ///< After even and after odd stages.
  std::vector<Real> stage_increments_;
  std::array<std::vector<Real>, coefficient::count> turned_coefficients_;
  std::array<RowBuffer, 32> buffers_{};  ///< Copies of rows that wrap around or include ghost values.
  RowBuffer zeros_{};
  RowBuffer ones_{};
  int used_buffers_ = 0;

  const Pass* pass_ = nullptr;
  int along_ = 0;  ///< The axis of the rows.
  std::array<View, coefficient::count> coefficients_;
  Index3 start_{};  ///< The first cell of the current row.
  RowJob<Real> job_{};
};

}  // namespace halocline::cpu
