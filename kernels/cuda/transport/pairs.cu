#include "kernels/cuda/launcher.hpp"
#include "kernels/cuda/transport/kernel_arguments.hpp"
#include "kernels/cuda/transport/launches.hpp"
#include "kernels/cuda/transport/pair_kernel.cuh"
#include "kernels/transport/formula_choice.hpp"

namespace halocline::cuda {
namespace {

template <class Shape, class Update, class Medium>
class PairLaunch {
  using Real = typename Shape::Real;

  struct SharedLayout {
    CoefficientRings rings{};
    int bytes = 0;
  };

 public:
  /// A thread block has as many warps as its shared memory allows.
  PairLaunch(const Queue& queue, const Pass& pass, const Update& update)
      : queue_(queue), pass_(pass), update_(update) {
    // Shared memory is taken from the L1 cache, and loads slow down by a tenth if that is left with its
    // minimum.
    const int most_bytes = queue.shared_bytes_per_block * 6 / 7;
    while (warps_ > 0 && shared_layout().bytes > most_bytes) --warps_;
  }

  Box part_of(const Box& region) const {
    if (core()[1] <= 0 || pass_.source.values.stride(2) > std::numeric_limits<int>::max()) return {};
    Box part = pass_.away_from_walls(region, {pair_depth, pair_depth, pair_depth});
    const Box& stored = pass_.stored();
    if (stored.extent(0) % Chunk<Real>::size != 0)
      part = part.intersection(stored.shrunk({pair_depth, 0, 0}));
    for (int axis = 0; axis < axis_count; ++axis) {
      if (part.extent(axis) <= pair_depth && part.extent(axis) < stored.extent(axis)) return {};
    }
    return part;
  }

  void start(const Box& region) const {
    const SharedLayout layout = shared_layout();
    const ColumnGrid grid = column_grid_of(queue_, pass_, region, core());
    Launcher<advance_pairs<Shape, Update, Medium>>::on(queue_).launch(
        queue_, grid.cut.pieces(), dim3(warp_size, warps_), layout.bytes, device_pass_of<Real>(pass_), grid,
        layout.rings, update_);
  }

 private:
  Index3 core() const { return {Shape::core_width(pair_depth), Shape::core_height(pair_depth, warps_), 1}; }

  SharedLayout shared_layout() const {
    constexpr int warp_bytes = Shape::rows * Shape::width * sizeof(Real);
    SharedLayout layout;
    layout.bytes = pair_depth * warps_ * sizeof(Edges<Shape>);
    for (int index = 0; index < coefficient::count && Medium::streams; ++index) {
      if (!pass_.terms.kind.uses(index)) continue;
      const VaryingAxes& varies = pass_.terms.coefficients[index].varies;
      const int slot_bytes = varies[1] ? warps_ * warp_bytes : warp_bytes;
      layout.rings[index] = {layout.bytes, varies[1] ? warp_bytes : 0, varies[2] ? slot_bytes : 0};
      layout.bytes += varies[2] ? CoefficientRing::slots * slot_bytes : slot_bytes;
    }
    return layout;
  }

  const Queue& queue_;
  const Pass& pass_;
  Update update_;
  int warps_ = Shape::most_warps;
};

template <class Real, class Update, class Function>
void with_launch_of(const Queue& queue, const Pass& pass, const Update& update, const Function& function) {
  constexpr UpdateKind kind = Update::kind;
  if constexpr (kind.varying && !kind.flows) {
    if (pass.terms.layers != nullptr) {
      using Shape = PairShape<Real, Update, false>;
      return function(PairLaunch<Shape, Update, LayeredMedium<Shape, Update>>(queue, pass, update));
    }
    using Shape = PairShape<Real, Update, true>;
    if (kind.has_height_factors || pass.terms.medium_varies_along_z())
      return function(PairLaunch<Shape, Update, StreamedMedium<Shape, Update>>(queue, pass, update));
  }
  if constexpr (kind.fuses_in_pairs() && !kind.has_height_factors) {
    using Shape = PairShape<Real, Update, false>;
    function(PairLaunch<Shape, Update, HeldMedium<Shape, Update>>(queue, pass, update));
  }
}

template <class Function>
void with_pair_launch(const Queue& queue, const Pass& pass, const Function& function) {
  with_real_type(pass.source.values.precision, [&](auto real) {
    using Real = decltype(real);
    with_update<Real, 3>(pass,
                         [&](const auto& update) { with_launch_of<Real>(queue, pass, update, function); });
  });
}

}  // namespace

void launch_pairs(const Queue& queue, const Pass& pass) {
  with_pair_launch(queue, pass, [&](const auto& launch) {
    for (const Box& region : pass.regions) launch.start(region);
  });
}

Box part_for_pairs(const Queue& queue, const Pass& pass, const Box& region) {
  Box part;
  with_pair_launch(queue, pass, [&](const auto& launch) { part = launch.part_of(region); });
  return part;
}

}  // namespace halocline::cuda
