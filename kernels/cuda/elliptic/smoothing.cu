#include "kernels/cuda/elliptic/launches.hpp"
#include "kernels/cuda/elliptic/smoothing_kernel.cuh"
#include "kernels/cuda/launcher.hpp"

namespace halocline::cuda {
namespace {

/// The planes in a band. More bands fill the device more evenly, but each has to start its pipeline.
int planes_per_band(int planes, Index tiles, Index resident_blocks) {
  constexpr int most_bands = 4096;
  int best = planes;
  Index least_steps = std::numeric_limits<Index>::max();
  for (int bands = 1; bands <= std::min(planes, most_bands); ++bands) {
    const Index length = divide_up(planes, bands);
    const Index steps = divide_up(tiles * bands, resident_blocks) * (length + 2 * elliptic::sweep_count);
    if (steps >= least_steps) continue;
    least_steps = steps;
    best = static_cast<int>(length);
  }
  return best;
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
  const bool offsets_fit = task.cells.layout.stride(Tile::stream_axis) <= std::numeric_limits<int>::max();
  if (resident == 0 || wastes_most || !offsets_fit) return {};
  const int band = planes_per_band(planes, tiles, resident * queue.multiprocessors);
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
  return goes_up ? prepare_tiles<SmoothingTile<3>, true>(queue, task)
                 : prepare_tiles<SmoothingTile<3>, false>(queue, task);
}

}  // namespace

std::function<void()> prepare_fused(const Queue& queue, const elliptic::SeparableSmoothing& task) {
  return prepare_smoothing(queue, task);
}

std::function<void()> prepare_fused(const Queue& queue, const elliptic::TabledSmoothing& task) {
  return prepare_smoothing(queue, task);
}

}  // namespace halocline::cuda
