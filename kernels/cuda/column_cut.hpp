// How the columns of a 3D region are shared out among thread blocks.
#pragma once

#include "core/index.hpp"

namespace halocline::cuda {

/// The planes of one column that a thread block takes, counted from the region's first.
struct ColumnPiece {
  int column, first_plane, end_plane;
};

/// The first columns have a thread block each. The others are cut along z into bands, each with its own.
struct ColumnCut {
  int whole_columns, banded_columns;
  int planes, band_planes;

  constexpr Index pieces() const { return whole_columns + banded_columns * divide_up(planes, band_planes); }

  /// Bands at the same height have consecutive numbers, so they run together and share halos in the cache.
  constexpr ColumnPiece piece(int number) const {
    if (number < whole_columns) return {number, 0, planes};
    const int first = (number - whole_columns) / banded_columns * band_planes;
    return {whole_columns + (number - whole_columns) % banded_columns, first,
            first + band_planes < planes ? first + band_planes : planes};
  }
};

/// Chooses the cut that takes the least time. Thread blocks run in waves of `wave`. Short bands fill the last
/// wave better, but starting any piece takes as long as `start_planes` planes. Whole waves therefore take
/// whole columns, and only the columns left over are cut, unless cutting all of them is faster.
constexpr ColumnCut best_column_cut(int columns, int planes, int wave, int start_planes) {
  ColumnCut best{columns, 0, planes, planes};
  Index least_work = divide_up(columns, wave) * (planes + start_planes);
  const auto try_bands_after = [&](int whole_waves) {
    const int banded = columns - whole_waves * wave;
    for (int bands = 2; bands <= planes && bands <= 2 * wave; ++bands) {
      const int band = (planes + bands - 1) / bands;
      const Index work = Index{whole_waves} * (planes + start_planes) +
                         divide_up(Index{banded} * bands, wave) * (band + start_planes);
      if (work >= least_work) continue;
      least_work = work;
      best = {columns - banded, banded, planes, band};
    }
  };
  try_bands_after(columns / wave);
  try_bands_after(0);
  return best;
}

}  // namespace halocline::cuda
