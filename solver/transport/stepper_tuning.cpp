#include "solver/transport/stepper_tuning.hpp"

namespace halocline {
namespace {

/// Each rank finds its fastest depth. If they differ, all take the largest, which needs the fewest exchanges.
int fastest_depth(const Communicator& communicator, TransportKernels& kernels, const Pass& deepest) {
  return static_cast<int>(
      communicator.max(communicator.together([&] { return kernels.fastest_depth(deepest); })));
}

/// The rim is at least as thick as the halo. It grows to what the kernels prefer, but to no more than a
/// quarter of the block, so that a small block keeps an interior to hide the exchange behind.
Box choose_interior(const Subdomain& subdomain, int halo_depth, const Index3& preferred) {
  const Box owned = subdomain.owned();
  Index3 margin = subdomain.layout().margin(halo_depth);
  for (int axis = 0; axis < axis_count; ++axis) {
    if (margin[axis] > 0)
      margin[axis] = std::max(std::min(preferred[axis], owned.extent(axis) / 4), margin[axis]);
  }
  return owned.shrunk(margin);
}

}  // namespace

Stepper make_tuned_stepper(const Subdomain& subdomain, FieldPool& pool, const RightHandSide& terms,
                           const RoundShape& shape, const ComputeSettings& settings) {
  const Communicator& communicator = subdomain.communicator();
  auto kernels = make_kernels<TransportKernels>(subdomain.backend());

  // Most of a block lies away from its walls, so the choices are made without them.
  const RightHandSide without_walls{terms.kind, terms.conductance, terms.coefficients, {}};
  const FieldPool::Loan source = pool.borrow();
  const FieldPool::Loan target = pool.borrow();
  const Box owned = subdomain.owned();
  const std::vector<Stage> stages(shape.depth);
  Pass pass{without_walls, {source.view()}, {target.view()}, {&owned, 1}, stages};

  const bool is_timed = !settings.fused_steps && terms.kind.five_point();
  const int depth = is_timed ? fastest_depth(communicator, *kernels, pass) : shape.depth;
  const int halo_depth = depth * terms.kind.radius();
  pass.stages = pass.stages.first(std::min(depth, terms.kind.deepest_pass()));
  const Box interior =
      settings.overlap ? choose_interior(subdomain, halo_depth, kernels->rim_widths(pass)) : Box{};

  HaloExchange exchange = communicator.together([&] {
    return HaloExchange(subdomain.backend(), communicator,
                        subdomain.layout().links(communicator.rank(), halo_depth), subdomain.precision(),
                        settings.halo_route, shape.exchanged_fields());
  });
  return {std::move(kernels),
          std::move(exchange),
          pool,
          terms,
          {.depth = depth,
           .keeps_increments = shape.keeps_increments,
           .interior = interior,
           .rim = subtract(owned, interior)}};
}

}  // namespace halocline
