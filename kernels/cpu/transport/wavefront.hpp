// The CPU's fused kernel for the five-point stencil, away from walls.
//
// A thread moves through one tile in the direction of y, keeping a window of rows in its cache. It loads a
// batch of four rows, and advances it through all the time levels before it loads the next. The levels share
// the window by updating it in place: a row's new values overwrite the row below it, shifted one cache line
// to the left, where the old values have already been read. This leaves the top two rows of each level
// intact, and those are the two that the next batch needs.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/transport/pass.hpp"

namespace halocline::cpu {

template <class Real>
class Wavefront {
  static constexpr Index line = 64 / sizeof(Real);
  static constexpr Index batch_rows = 4;
  static constexpr Index window_rows = batch_rows + Index{2} * max_fused_steps;

 public:
  static constexpr Index max_tile_width = 112 * line;

  /// Advances one tile of a pass. Always inlined, so that it is compiled for its caller's instruction set.
  template <class Stencil>
  [[gnu::always_inline]] void run(const Pass& pass, const Box& tile, Stencil stencil) {
    for (Index r = 0; r < window_rows; ++r) window_[r] = &storage_[r * row_stride + first_column];
    const Index steps = pass.depth();
    const Index width = round_up(tile.extent(0), line);
    for (Index y = tile.lower[1] - steps; y < tile.upper[1] + steps; y += batch_rows) {
      std::rotate(window_.begin(), window_.begin() + batch_rows, window_.end());
      load_batch(pass, tile, y);
      // A level can start only when two more rows have been loaded than the level before it needed, so the
      // first batches go through fewer levels.
      const Index levels = std::min(steps, (y - tile.lower[1] + steps + batch_rows - 1) / 2);
      for (Index level = 0; level < levels; ++level) {
        prefetch(pass, tile, y, level);
        const Index reach = round_up(steps - level - 1, line);
        advance_batch(stencil, level, -reach, width + reach);
      }
      store_batch(pass, tile, y - steps);
    }
  }

 private:
  static constexpr Index padding = round_up(max_fused_steps, line) + line;
  static constexpr Index first_column = padding + max_fused_steps * line;
  /// An odd number of cache lines, so that the rows spread over the cache's sets.
  static constexpr Index row_stride = ((first_column + max_tile_width + padding) / line | 1) * line;

  /// The address of the tile's first column in row `index` of the batch, after `level` steps. Rows -2 and -1
  /// are the last two of the previous batch.
  Real* row(Index level, Index index) const {
    return window_[window_rows - batch_rows - 2 * level + index] - level * line;
  }

  void load_batch(const Pass& pass, const Box& tile, Index first_y) const {
    const Box& stored = pass.stored();
    const Index first_x = wrap(tile.lower[0] - pass.depth() - stored.lower[0], stored.extent(0));
    for (Index r = 0; r < batch_rows; ++r) {
      const Index y = wrap(first_y + r - stored.lower[1], stored.extent(1));
      const Real* values = static_cast<const Real*>(pass.source.values.data) + y * pass.source.values.pitch;
      Real* destination = row(0, r) - pass.depth();
      for (Index x = first_x, missing = tile.extent(0) + 2 * Index{pass.depth()}; missing > 0; x = 0) {
        const Index run = std::min(missing, stored.extent(0) - x);
        destination = std::copy_n(values + x, run, destination);
        missing -= run;
      }
    }
  }

  void store_batch(const Pass& pass, const Box& tile, Index first_y) const {
    const Index last_y = std::min(first_y + batch_rows, tile.upper[1]);
    for (Index y = std::max(first_y, tile.lower[1]); y < last_y; ++y) {
      std::copy_n(row(pass.depth(), y - first_y), tile.extent(0),
                  pass.target.values.at<Real>({tile.lower[0], y, 0}));
    }
  }

  /// Prefetches the target rows of this batch and the source rows of the next. The prefetches are spread over
  /// the levels, each of which issues those for a part of the columns.
  [[gnu::always_inline]] static void prefetch(const Pass& pass, const Box& tile, Index y, Index level) {
    constexpr Index share = max_tile_width / max_fused_steps;
    const Index count = std::min(share, tile.extent(0) - level * share);
    if (count <= 0 || y - pass.depth() < tile.lower[1] || y + 2 * batch_rows > tile.upper[1]) return;
    const Real* source = pass.source.values.at<Real>({tile.lower[0] + level * share, y + batch_rows, 0});
    const Real* target = pass.target.values.at<Real>({tile.lower[0] + level * share, y - pass.depth(), 0});
    for (Index r = 0; r < batch_rows; ++r) {
      for (Index x = 0; x < count; x += line) {
        __builtin_prefetch(source + r * pass.source.values.pitch + x, 0, 2);
        __builtin_prefetch(target + r * pass.target.values.pitch + x, 0, 2);
      }
    }
  }

  /// No iteration reads what an earlier one has stored, so the loop may be vectorised at any width.
  template <class Stencil>
  [[gnu::always_inline]] void advance_batch(Stencil stencil, Index level, Index begin, Index end) const {
    std::array<Real*, batch_rows + 2> rows{};
    for (Index r = 0; r < batch_rows + 2; ++r) rows[r] = row(level, r - 2);
#pragma omp simd
    for (Index x = begin; x < end; ++x) {
      Real south = rows[0][x];
      Real centre = rows[1][x];
#pragma GCC unroll 8
      for (Index r = 1; r <= batch_rows; ++r) {
        const Real north = rows[r + 1][x];
        rows[r - 1][x - line] = stencil(centre, rows[r][x - 1], rows[r][x + 1], south, north);
        south = centre;
        centre = north;
      }
    }
  }

  alignas(64) std::array<Real, window_rows * row_stride> storage_{};
  std::array<Real*, window_rows> window_{};
};

}  // namespace halocline::cpu
