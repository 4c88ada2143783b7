#include "solver/transport/stepper_tuning.hpp"

#include <limits>

#include "core/stopwatch.hpp"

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

/// The slowest axis that has halos, if the blocks are long enough along it for slabs in so many phases. Slabs
/// along x would cut the rows short.
std::optional<int> slab_axis(const HaloLayout& layout, int halo_depth, int phases) {
  const Index3 margin = layout.margin(halo_depth);
  const int axis = margin[2] > 0 ? 2 : 1;
  const Index least_extent = layout.decomposition().smallest().extent(axis);
  const bool fit = margin[axis] > 0 && Overlap::thinnest_slab(least_extent, phases) >= halo_depth;
  return fit ? std::optional(axis) : std::nullopt;
}

/// The overlaps that are worth timing. All ranks list the same kinds, in the same order.
std::vector<Overlap> candidate_overlaps(const Subdomain& subdomain, const std::vector<HaloLink>& links,
                                        int halo_depth, const Box& interior,
                                        const ComputeSettings& settings) {
  constexpr Index least_timed_cells = Index{1} << 18;
  const HaloLayout& layout = subdomain.layout();
  const Box owned = subdomain.owned();
  if (!settings.overlap) return {Overlap::of_interior(owned, links, {})};
  std::vector overlaps{Overlap::of_interior(owned, links, interior)};
  if (settings.slab_phases) {
    const std::optional<int> axis = slab_axis(layout, halo_depth, *settings.slab_phases);
    return axis ? std::vector{Overlap::of_slabs(owned, links, *axis, *settings.slab_phases)} : overlaps;
  }
  const bool is_large = subdomain.grid().cell_count() >= least_timed_cells * layout.decomposition().ranks();
  if (!subdomain.backend().is_gpu() || !is_large || layout.margin(1) == Index3{}) return overlaps;
  overlaps.push_back(Overlap::of_interior(owned, links, {}));
  for (const int phases : {Overlap::least_slab_phases, Overlap::least_slab_phases + 1}) {
    if (const std::optional<int> axis = slab_axis(layout, halo_depth, phases))
      overlaps.push_back(Overlap::of_slabs(owned, links, *axis, phases));
  }
  return overlaps;
}

/// The time of a batch of rounds on the slowest rank. A short batch is repeated, and its best time counts.
double seconds_of_batch(const Subdomain& subdomain, Stepper& stepper, const FieldView& values, Index rounds) {
  constexpr double least_seconds_spent = 5e-3;
  double best = std::numeric_limits<double>::infinity();
  for (double spent = 0; spent < least_seconds_spent;) {
    const Stopwatch stopwatch;
    stepper.rehearse(
        values, stepper.depth(), [](Index /*number*/) { return Stage{}; }, {}, rounds);
    subdomain.backend().wait();
    const double seconds = subdomain.communicator().max(stopwatch.seconds());
    best = std::min(best, seconds);
    spent += seconds;
  }
  return best;
}

/// What each further round adds to a batch. The first is not typical, since it waits for all its halos.
double seconds_per_round(const Subdomain& subdomain, Stepper& stepper, const FieldView& values) {
  constexpr Index rounds = 7;
  seconds_of_batch(subdomain, stepper, values, 1);  // Loads the kernels.
  const double of_first = seconds_of_batch(subdomain, stepper, values, 1);
  const double of_all = seconds_of_batch(subdomain, stepper, values, rounds);
  // The first round counts as two at most, so that noise in its time cannot make the others look fast.
  return std::max((of_all - of_first) / (rounds - 1), of_all / (rounds + 1));
}

void use_fastest(const Subdomain& subdomain, FieldPool& pool, Stepper& stepper,
                 const std::vector<Overlap>& overlaps) {
  const FieldPool::Loan values = pool.borrow();
  std::vector<double> seconds;
  for (const Overlap& overlap : overlaps) {
    stepper.use(overlap);
    seconds.push_back(seconds_per_round(subdomain, stepper, values.view()));
  }
  stepper.use(overlaps[std::ranges::min_element(seconds) - seconds.begin()]);
}

/// What the kernels prefer for a round.
struct KernelChoices {
  int depth = 1;
  Index3 rim_widths{};
};

KernelChoices ask_kernels(const Subdomain& subdomain, FieldPool& pool, TransportKernels& kernels,
                          const RightHandSide& terms, int deepest, const ComputeSettings& settings) {
  // Most of a 2D block lies away from its walls, so the choices are made without them.
  RightHandSide tried = terms;
  if (terms.kind.dimensions == 2) tried.walls = {};
  const FieldPool::Loan source = pool.borrow();
  const FieldPool::Loan target = pool.borrow();
  const Box owned = subdomain.owned();
  const std::vector<Stage> stages(deepest);
  Pass pass{tried, {source.view()}, {target.view()}, {&owned, 1}, stages};

  const bool is_pair = terms.kind.fuses_in_pairs() && deepest == 2;
  const bool is_timed = !settings.fused_steps && (terms.kind.five_point() || is_pair);
  const int depth = is_timed ? fastest_depth(subdomain.communicator(), kernels, pass) : deepest;
  pass.stages = pass.stages.first(std::min(depth, terms.kind.deepest_pass()));
  return {depth, kernels.rim_widths(pass)};
}

}  // namespace

Stepper make_tuned_stepper(const Subdomain& subdomain, FieldPool& pool, const RightHandSide& terms,
                           const RoundShape& shape, const ComputeSettings& settings) {
  const Communicator& communicator = subdomain.communicator();
  auto kernels = make_kernels<TransportKernels>(subdomain.backend());
  const auto [depth, rim_widths] = ask_kernels(subdomain, pool, *kernels, terms, shape.depth, settings);
  const StencilReach reach{depth, terms.kind.radius()};
  const std::vector<HaloLink> links = subdomain.layout().links(communicator.rank(), reach);
  const std::vector<Overlap> overlaps = candidate_overlaps(
      subdomain, links, reach.layers(), choose_interior(subdomain, reach.layers(), rim_widths), settings);

  HaloExchange exchange(subdomain.backend(), communicator, links, subdomain.precision(),
                        settings.halo_options(), shape.exchanged_fields());
  Stepper stepper(std::move(kernels), std::move(exchange), pool, terms, {depth, shape.keeps_increments},
                  overlaps.front());
  if (overlaps.size() > 1) use_fastest(subdomain, pool, stepper, overlaps);
  return stepper;
}

}  // namespace halocline
