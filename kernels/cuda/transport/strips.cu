#include "kernels/cuda/launcher.hpp"
#include "kernels/cuda/transport/kernel_arguments.hpp"
#include "kernels/cuda/transport/launches.hpp"
#include "kernels/cuda/transport/strip_kernel.cuh"
#include "kernels/transport/formula_choice.hpp"

namespace halocline::cuda {
namespace {

template <class Real, class Stencil = DiffusionStencil<Real, 0>>
const auto& strip_launcher(const Queue& queue) {
  return Launcher<advance_strips<StripShape<Real>, Stencil>>::on(queue);
}

template <class Real>
struct StripTiling {
  using Shape = StripShape<Real>;

  Rectangle box;
  int strips;
  int band_rows = 0;
  Index work = impossible_work;

  StripTiling(const Queue& queue, const Pass& pass)
      : box(rectangle_of(pass, pass.regions.front())), strips(box.count_across(Shape::core_width)) {
    static const int resident =
        strip_launcher<Real>(queue).resident_blocks(Shape::threads, Shape::shared_bytes);
    const Index slots = Index{queue.multiprocessors} * resident;
    // The best number of bands is one that just fills some number of waves.
    for (int waves = 1; waves <= 8 && resident > 0; ++waves) {
      const Index rows = divide_up(box.height(), std::max<Index>(waves * slots / strips, 1));
      const Index blocks = strips * divide_up(box.height(), rows);
      const Index needed = divide_up(blocks, slots) * resident * (rows + Shape::extra_rows) * warp_size *
                           Shape::Row::size * Shape::steps;
      if (needed >= work) continue;
      work = needed;
      band_rows = rows;
    }
  }
};

}  // namespace

Index work_of_strips(const Queue& queue, const Pass& pass) {
  return with_real_type(pass.source.values.precision,
                        [&](auto real) { return StripTiling<decltype(real)>(queue, pass).work; });
}

void launch_strips(const Queue& queue, const Pass& pass) {
  with_real_type(pass.source.values.precision, [&](auto real) {
    using Real = decltype(real);
    using Shape = StripShape<Real>;
    static_assert(Shape::steps == max_fused_steps);
    const StripTiling<Real> tiling(queue, pass);
    const dim3 blocks(tiling.strips, divide_up(tiling.box.height(), tiling.band_rows));
    with_five_point_stencil<Real>(pass, [&](auto stencil) {
      strip_launcher<Real, decltype(stencil)>(queue).launch(queue, blocks, Shape::threads,
                                                            Shape::shared_bytes, planes_of<Real>(pass),
                                                            tiling.box, tiling.band_rows, stencil);
    });
  });
}

KernelOccupancy strip_occupancy(const Queue& queue, Precision precision) {
  return with_real_type(precision, [&](auto real) {
    using Shape = StripShape<decltype(real)>;
    return strip_launcher<decltype(real)>(queue).occupancy("2D strips", Shape::threads, Shape::shared_bytes);
  });
}

}  // namespace halocline::cuda
