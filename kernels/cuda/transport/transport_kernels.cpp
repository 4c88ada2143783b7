// Chooses the GPU's kernels for a pass.
#include "kernels/transport/transport_kernels.hpp"

#include "core/stopwatch.hpp"
#include "core/tiling.hpp"
#include "kernels/cuda/transport/alignment.hpp"
#include "kernels/cuda/transport/launches.hpp"
#include "kernels/cuda/transport/rim_joining.hpp"
#include "kernels/fields/field.hpp"

namespace halocline::cuda {
namespace {

class CudaTransportKernels final : public TransportKernels {
 public:
  explicit CudaTransportKernels(const Queue& queue) : queue_(queue) {}

  /// The kernels without walls are faster. A large region is therefore split: they take its inner part, and
  /// the kernels with walls take one layer of tiles around that.
  void advance(const Pass& pass) override {
    if (is_thin(pass)) {
      note_use(TransportKernel::bricks);
      return launch_bricks(queue_, pass);
    }
    if (!pass.has_walls() || pass.regions.size() > 1) return advance_unsplit(pass);
    RightHandSide without_walls = pass.terms;
    without_walls.walls = {};
    // A tile starts on an aligned column, up to three columns before its region. The layer is therefore four
    // columns narrower than a tile's core, so that one tile still spans it.
    const Box inner_box =
        pass.away_from_walls(pass.regions.front(), shifted(rim_widths(pass), 0, -column_alignment));
    const std::vector<Box> layer = subtract(pass.regions.front(), inner_box);
    const Pass inner{without_walls, pass.source, pass.target, {&inner_box, 1}, pass.stages};
    if (!pays_to_split(pass, inner, pass.over(layer))) return advance_unsplit(pass);
    advance_unsplit(inner);
    advance_unsplit(pass.over(layer));
  }

  /// Deep passes are faster where memory or launches are the limit. On a card with slow arithmetic their
  /// redundant work can cost more than they save, so the depth is halved for as long as that is clearly
  /// faster.
  int fastest_depth(const Pass& pass) override {
    const Box sample = cut_into_tiles(pass.regions.front(), {trial_size, trial_size, 1}).front();
    Pass trial = pass.over({&sample, 1});
    int best = pass.depth();
    double best_seconds = seconds_per_step(trial);
    while (best > 1) {
      trial.stages = pass.stages.first(best / 2);
      const double seconds = seconds_per_step(trial);
      if (seconds > 0.95 * best_seconds) break;
      best = trial.depth();
      best_seconds = seconds;
    }
    return best;
  }

  Index3 rim_widths(const Pass& pass) const override {
    return pass.terms.kind.dimensions == 3 ? volume_core(pass) : rim_for_tiles(pass, tile_core(pass));
  }

 private:
  /// The side of the box on which depths are timed. The box is larger than any cache, and small enough that a
  /// slow GPU tries every depth within 0.2 s.
  static constexpr Index trial_size = 4096;

  /// Whether the brick kernel takes a pass. It must if the rows are too short to be aligned. It is also the
  /// fastest if the stored box is long, and yet fills little of the other kernels' thread blocks. The limits
  /// are where the kernels break even on an H100.
  static bool is_thin(const Pass& pass) {
    const auto [width, height, planes] = pass.stored().extents();
    if (width < Field::least_aligned_row) return true;
    if (std::max({width, height, planes}) < 256) return false;
    if (pass.terms.kind.dimensions == 2) return width < 16 || height < 6;
    const Index3 core = volume_core(pass);
    const Index filled_in_plane = std::min(width, core[0]) * std::min(height, core[1]);
    if (!pass.terms.kind.plain_diffusion())
      return 3 * filled_in_plane * std::min(planes, core[2]) < product(core);
    const Index loaded_planes = planes + Index{2} * pass.depth();
    return 9 * filled_in_plane * planes < core[0] * core[1] * loaded_planes;
  }

  void advance_unsplit(const Pass& pass) {
    if (pass.terms.kind.dimensions == 3) return advance_in_3d(pass);
    if (pass.regions.size() == 1 && work_if_strips_suit(pass) < work_of_tiles(queue_, pass)) {
      note_use(TransportKernel::strips);
      return launch_strips(queue_, pass);
    }
    for (std::size_t first = 0; first < pass.regions.size(); first += most_tiled_regions) {
      const std::size_t count = std::min(most_tiled_regions, pass.regions.size() - first);
      note_use(pass.has_walls() ? TransportKernel::wall_tiles : TransportKernel::tiles);
      launch_tiles(queue_, pass.over(pass.regions.subspan(first, count)));
    }
  }

  void advance_in_3d(const Pass& pass) {
    if (pass.regions.empty()) return;
    const TransportKernel columns =
        pass.has_walls() ? TransportKernel::wall_columns : TransportKernel::columns;
    note_use(pass.terms.kind.plain_diffusion() ? columns : TransportKernel::cells);
    launch_volumes(queue_, pass);
  }

  Index work_if_strips_suit(const Pass& pass) const {
    const bool suit = pass.terms.kind.five_point() && pass.regions.size() == 1 &&
                      pass.depth() == max_fused_steps && !pass.has_walls();
    return suit ? work_of_strips(queue_, pass) : impossible_work;
  }

  bool pays_to_split(const Pass& whole, const Pass& inner, const Pass& layer) const {
    if (whole.terms.kind.dimensions == 3)
      return whole.terms.kind.plain_diffusion() &&
             2 * inner.regions.front().volume() > whole.regions.front().volume();
    if (inner.regions.front().empty()) return false;
    const Index layer_work = layer.regions.empty() ? 0 : work_of_tiles(queue_, layer);
    return std::min(work_if_strips_suit(inner), work_of_tiles(queue_, inner)) + layer_work <
           work_of_tiles(queue_, whole);
  }

  /// The best of three passes, the first of which also loads the kernel.
  double seconds_per_step(const Pass& pass) {
    double least = std::numeric_limits<double>::infinity();
    for (int repeat = 0; repeat < 3; ++repeat) {
      const Stopwatch stopwatch;
      advance(pass);
      queue_.wait();
      least = std::min(least, stopwatch.seconds());
    }
    return least / pass.depth();
  }

  const Queue& queue_;
};

}  // namespace
}  // namespace halocline::cuda

std::unique_ptr<halocline::TransportKernels> halocline::TransportKernels::for_gpu(const cuda::Queue& queue) {
  return std::make_unique<cuda::CudaTransportKernels>(queue);
}

std::vector<halocline::KernelOccupancy> halocline::solver_occupancy() {
  const cuda::Queue queue;
  std::vector<KernelOccupancy> list;
  for (const auto occupancy : {cuda::strip_occupancy, cuda::tile_occupancy, cuda::column_occupancy}) {
    for (const Precision precision : {Precision::float64, Precision::float32})
      list.emplace_back(occupancy(queue, precision)).name += ", " + std::string(name_of(precision));
  }
  return list;
}
