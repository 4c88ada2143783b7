#include "kernels/cells/cells_in_box.hpp"
#include "kernels/cuda/elliptic/launches.hpp"
#include "kernels/cuda/elliptic/quad_smoothing_kernel.cuh"
#include "kernels/cuda/elliptic/smoothing_kernel.cuh"
#include "kernels/cuda/launcher.hpp"

namespace halocline::cuda {
namespace {

/// How the planes of a task are cut into bands. More bands fill the device more evenly, but each has to start
/// its pipeline.
struct Bands {
  int planes = 0;                                   ///< In each.
  Index steps = std::numeric_limits<Index>::max();  ///< That one multiprocessor takes in turn.

  static Bands best_for(int all_planes, Index tiles, Index resident_blocks) {
    constexpr int most_bands = 4096;
    Bands best;
    for (int bands = 1; bands <= std::min(all_planes, most_bands); ++bands) {
      const Index planes = divide_up(all_planes, bands);
      const Index steps = divide_up(tiles * bands, resident_blocks) * (planes + 2 * smoothing_stages);
      if (steps < best.steps) best = {static_cast<int>(planes), steps};
    }
    return best;
  }
};

bool offsets_fit(const CellLayout& layout, int stream_axis) {
  return layout.stride(stream_axis) <= std::numeric_limits<int>::max();
}

template <class Tile, bool GoesUp, class Form, class Parents>
std::function<void()> prepare_tiles(const Queue& queue, const elliptic::Smoothing<Form, Parents>& task) {
  using Kernel = Launcher<smooth_tiles<Tile, Form, Parents, GoesUp>>;
  const int resident = Kernel::on(queue).resident_blocks(Tile::threads, Tile::shared_bytes);
  const Coordinates& counts = task.cells.counts;
  const int planes = counts[Tile::stream_axis];
  const auto across = static_cast<int>(divide_up(counts[0], Tile::useful_width));
  const Index tiles = across * (Tile::stream_axis == 2 ? divide_up(counts[1], Tile::useful_height) : 1);
  const bool wastes_most = task.cells.volume() * 8 < tiles * Tile::plane_values * planes;
  if (resident == 0 || wastes_most || !offsets_fit(task.cells.layout, Tile::stream_axis)) return {};
  const int band = Bands::best_for(planes, tiles, resident * queue.multiprocessors).planes;
  return [=, &queue] {
    Kernel::on(queue).launch(queue, dim3(tiles, divide_up(planes, band)),
                             dim3(Tile::width, Tile::thread_rows), Tile::shared_bytes, task, across, band);
  };
}

template <class Task>
std::function<void()> prepare_smoothing(const Queue& queue, const Task& task) {
  const bool goes_up = task.way == Task::Way::up;
  if (task.cells.layout.extents[2] == 1) {
    return goes_up ? prepare_tiles<SmoothingTile<2>, true>(queue, task)
                   : prepare_tiles<SmoothingTile<2>, false>(queue, task);
  }
  if constexpr (std::is_same_v<decltype(task.form), elliptic::ApertureForm>) {
    constexpr Index most_cells_for_small_tiles = 1 << 20;
    if (task.cells.volume() <= most_cells_for_small_tiles)
      return goes_up ? prepare_tiles<SmoothingTile<3, true>, true>(queue, task)
                     : prepare_tiles<SmoothingTile<3, true>, false>(queue, task);
  }
  return goes_up ? prepare_tiles<SmoothingTile<3>, true>(queue, task)
                 : prepare_tiles<SmoothingTile<3>, false>(queue, task);
}

/// A low tile wastes more of its rows, but takes each step sooner.
template <class Tile, bool GoesUp>
std::function<void()> prepare_quad_tiles(const Queue& queue, const elliptic::SeparableSmoothing& task) {
  using Kernel = Launcher<smooth_quads<Tile, GoesUp>>;
  constexpr int schedulers = 4;
  constexpr int rows_step = schedulers * warp_size / Tile::lanes;
  const Cells& cells = task.cells;
  const auto across = static_cast<int>(
      divide_up(cells.first[0] + cells.counts[0] - Tile::first_column(cells), Tile::useful_width));
  std::function<void()> best;
  Index least_time = std::numeric_limits<Index>::max();
  for (int rows = rows_step; rows <= Tile::most_thread_rows; rows += rows_step) {
    const unsigned shared_bytes = rows * sizeof(typename Tile::RowMemory);
    if (Kernel::on(queue).resident_blocks(rows * Tile::lanes, shared_bytes) == 0) break;
    const Index tiles = across * divide_up(cells.counts[1], Tile::useful_height(rows));
    const Bands bands = Bands::best_for(cells.counts[2], tiles, queue.multiprocessors);
    const Index time = bands.steps * (rows + rows_step / 2);
    if (time >= least_time) continue;
    least_time = time;
    best = [=, &queue] {
      Kernel::on(queue).launch(queue, dim3(tiles, divide_up(task.cells.counts[2], bands.planes)),
                               dim3(Tile::lanes, rows), shared_bytes, task, across, bands.planes);
    };
  }
  return best;
}

template <class Tile>
std::function<void()> prepare_quads(const Queue& queue, const elliptic::SeparableSmoothing& task) {
  return task.way == elliptic::SeparableSmoothing::Way::up ? prepare_quad_tiles<Tile, true>(queue, task)
                                                           : prepare_quad_tiles<Tile, false>(queue, task);
}

/// Quads must be aligned, also where they wrap around. A thin level would leave most of a tile empty.
bool suits_quads(const CellLayout& layout) {
  constexpr int least_width = 32;
  constexpr int least_extent = 8;
  return layout.pitch % Quad::size == 0 && (!layout.wraps[0] || layout.extents[0] % Quad::size == 0) &&
         layout.extents[0] >= least_width && std::ranges::min(layout.extents) >= least_extent &&
         offsets_fit(layout, 2);
}

/// Those of a task's cells whose results the apertures change.
Cells cells_affected(const elliptic::ObstructedSmoothing& task) {
  const CellLayout& layout = task.obstructed.layout;
  Box box = box_of(task.obstructed).grown({smoothing_stages, smoothing_stages, smoothing_stages});
  for (int axis = 0; axis < axis_count; ++axis) {
    if (layout.wraps[axis] && (box.lower[axis] < 0 || box.upper[axis] > layout.extents[axis]))
      box = box.with_range(axis, 0, layout.extents[axis]);
  }
  return cells_in(box.intersection(box_of(task.open.cells)), layout, {});
}

}  // namespace

std::function<void()> prepare_fused(const Queue& queue, const elliptic::SeparableSmoothing& task) {
  if (suits_quads(task.cells.layout))
    return task.form.is_uniform ? prepare_quads<QuadTile<true>>(queue, task)
                                : prepare_quads<QuadTile<false>>(queue, task);
  return prepare_smoothing(queue, task);
}

std::function<void()> prepare_fused(const Queue& queue, const elliptic::TabledSmoothing& task) {
  return prepare_smoothing(queue, task);
}

/// A fused smoothing leaves its inputs as they are, so a second one can overwrite some of its results.
std::function<void()> prepare_fused(const Queue& queue, const elliptic::ObstructedSmoothing& task) {
  auto obstructed = task.everywhere();
  const Cells affected = cells_affected(task);
  if (affected.volume() == 0) return prepare_fused(queue, task.open);
  constexpr Index most_cells_for_one_launch = 1 << 18;
  if (obstructed.cells.volume() <= std::max(most_cells_for_one_launch, affected.volume() * 4 / 3))
    return prepare_smoothing(queue, obstructed);
  obstructed.cells = affected;
  const std::function<void()> first = prepare_fused(queue, task.open);
  const std::function<void()> second = prepare_smoothing(queue, obstructed);
  if (!first || !second) return {};
  return [first, second] {
    first();
    second();
  };
}

}  // namespace halocline::cuda
