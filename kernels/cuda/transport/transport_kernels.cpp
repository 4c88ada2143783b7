// Chooses the GPU's kernels for a pass.
#include "kernels/transport/transport_kernels.hpp"

#include <algorithm>
#include <iterator>

#include "core/stopwatch.hpp"
#include "core/tiling.hpp"
#include "kernels/cuda/transport/alignment.hpp"
#include "kernels/cuda/transport/launches.hpp"
#include "kernels/cuda/transport/rim_joining.hpp"
#include "kernels/fields/field.hpp"

namespace halocline::cuda {
namespace {

RightHandSide without_walls(RightHandSide terms) {
  terms.walls = {};
  return terms;
}

class CudaTransportKernels final : public TransportKernels {
 public:
  explicit CudaTransportKernels(const Queue& queue) : queue_(queue) {}

  /// The kernels without walls are faster. A large region is therefore split: they take its inner part, and
  /// a shell of bricks or one layer of tiles with walls takes the rest.
  void advance(const Pass& pass) override {
    if (is_thin(pass) || is_too_wide_for_stacks(pass)) return advance_by_bricks(pass);
    if (is_pair(pass) || pays_to_leave_a_shell(pass)) return advance_inside_a_shell(pass);
    if (!pass.has_walls() || pass.regions.size() > 1) return advance_unsplit(pass);
    const RightHandSide inner_terms = without_walls(pass.terms);
    // A tile starts on an aligned column, up to three columns before its region. The layer is therefore four
    // columns narrower than a tile's core, so that one tile still spans it.
    const Box inner_box =
        pass.away_from_walls(pass.regions.front(), shifted(rim_widths(pass), 0, -column_alignment));
    const std::vector<Box> layer = subtract(pass.regions.front(), inner_box);
    const Pass inner{inner_terms, pass.source, pass.target, {&inner_box, 1}, pass.stages};
    if (!pays_to_split(pass, inner, pass.over(layer))) return advance_unsplit(pass);
    advance_unsplit(inner);
    advance_unsplit(pass.over(layer));
  }

  /// Deep passes are faster where memory or launches are the limit. On a card with slow arithmetic, or in a
  /// small 3D box, their redundant work can cost more than they save, so the depth is halved for as long as
  /// that is clearly faster.
  int fastest_depth(const Pass& pass) override {
    const Box sample = trial_box(pass);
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

  void update_surfaces(const SurfaceUpdate& update) override { launch_surface_update(queue_, update); }

  std::optional<Memory> find_layers(Backend& backend, const RightHandSide& terms) override {
    return mark_layer_starts(queue_, backend, terms);
  }

  Index3 rim_widths(const Pass& pass) const override {
    // The thinnest rim is a shell, which bricks take in one launch.
    if (is_pair(pass)) return {};
    return pass.terms.kind.dimensions == 3 ? volume_core(pass) : rim_for_tiles(pass, tile_core(pass));
  }

 private:
  /// The box on which depths are timed has at most about this many cells. That is more than any cache holds,
  /// and few enough that a slow GPU tries every depth within 0.2 s.
  static constexpr Index trial_cells = Index{4096} * 4096;

  static Box trial_box(const Pass& pass) {
    const Box& region = pass.regions.front();
    const Index3 largest =
        pass.terms.kind.dimensions == 2 ? Index3{4096, 4096, 1} : stretched_tile(region, {512, 512, 64});
    return cut_into_tiles(region, largest).front();
  }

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

  static bool is_too_wide_for_stacks(const Pass& pass) {
    return pass.terms.kind.dimensions == 3 && pass.terms.kind.flows &&
           pass.source.values.stride(2) > std::numeric_limits<int>::max() / 2;
  }

  static bool is_pair(const Pass& pass) { return pass.terms.kind.fuses_in_pairs() && pass.depth() > 1; }

  /// A column that meets a wall along x or y writes ghosts in every plane, which is slow. Bricks are slower
  /// still, but they need take only the cells that the wall influences. That pays if those are under 15% of
  /// all.
  static bool pays_to_leave_a_shell(const Pass& pass) {
    if (pass.terms.kind.dimensions == 2 || !pass.terms.kind.plain_diffusion()) return false;
    const auto volume_inside = [&](const Index3& margin) {
      Index volume = 0;
      for (const Box& region : pass.regions) volume += pass.away_from_walls(region, margin).volume();
      return volume;
    };
    const Index depth = pass.depth();
    const Index whole = volume_inside({});
    return volume_inside({depth, depth, 0}) < whole && 20 * volume_inside({depth, depth, depth}) > 17 * whole;
  }

  /// The part of a region that the 3D kernels without walls can take.
  Box inside_of_shell(const Pass& pass, const Box& region) const {
    if (!is_pair(pass)) return pass.away_from_walls(region, {pass.depth(), pass.depth(), pass.depth()});
    return part_for_pairs(queue_, pass, region);
  }

  void advance_by_bricks(const Pass& pass) {
    if (pass.regions.empty()) return;
    note_use(TransportKernel::bricks);
    launch_bricks(queue_, pass);
  }

  /// A kernel without walls takes all that it can, and bricks take the thin shell that it leaves.
  void advance_inside_a_shell(const Pass& pass) {
    std::vector<Box> insides;
    std::vector<Box> shell;
    for (const Box& region : pass.regions) {
      const Box inside = inside_of_shell(pass, region);
      if (!inside.empty()) insides.push_back(inside);
      std::ranges::copy(subtract(region, inside), std::back_inserter(shell));
    }
    advance_in_3d({without_walls(pass.terms), pass.source, pass.target, insides, pass.stages});
    advance_by_bricks(pass.over(shell));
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
    if (is_pair(pass)) {
      note_use(pass.terms.layers != nullptr ? TransportKernel::layered_pairs : TransportKernel::pairs);
      return launch_pairs(queue_, pass);
    }
    if (pass.terms.kind.plain_diffusion()) {
      note_use(pass.has_walls() ? TransportKernel::wall_columns : TransportKernel::columns);
    } else {
      note_use(pass.terms.kind.flows ? TransportKernel::stacks : TransportKernel::cells);
    }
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

  /// The best of three trials, the first of which also loads the kernel. On a small box a trial has several
  /// passes, so that the wait for its end counts little.
  double seconds_per_step(const Pass& pass) {
    const Index passes = std::clamp<Index>(trial_cells / pass.regions.front().volume(), 1, 16);
    double least = std::numeric_limits<double>::infinity();
    for (int repeat = 0; repeat < 3; ++repeat) {
      const Stopwatch stopwatch;
      for (Index number = 0; number < passes; ++number) advance(pass);
      queue_.wait();
      least = std::min(least, stopwatch.seconds());
    }
    return least / static_cast<double>(passes * pass.depth());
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
