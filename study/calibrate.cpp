#include "study/calibrate.hpp"

#include "core/statistics.hpp"
#include "mpi/bare_exchange.hpp"
#include "solver/timer.hpp"
#include "solver/trial_block.hpp"
#include "study/point_case.hpp"

namespace halocline {
namespace {

constexpr double seconds_per_timing = 0.01;

/// Sides of 16, 24, 32, 48 and so on, ending with the largest block that holds no more than `cells`.
std::vector<Index3> block_ladder(const Grid& grid, double cells) {
  const auto block_of = [&](Index side) {
    Index3 block{side, 1, 1};
    for (int axis = 1; axis < grid.dimensions; ++axis) block[axis] = grid.varies_along(axis) ? side : 1;
    return block;
  };
  std::vector<Index3> ladder{block_of(16)};
  for (Index side = 24; static_cast<double>(product(block_of(side))) <= cells;
       side += static_cast<Index>(std::bit_floor(static_cast<std::size_t>(side))) / 2) {
    ladder.push_back(block_of(side));
  }
  return ladder;
}

template <class Work>
double median_seconds(const Timer& timer, const Work& work) {
  return median({timer.seconds_per_call(work), timer.seconds_per_call(work), timer.seconds_per_call(work)});
}

/// The messages of one round. Those of rkl2 hold two fields, as do halos of twice the depth.
std::vector<HaloLink> round_links(const HaloLayout& layout, const Equation& equation, int stages) {
  return layout.links(0, stages * equation.kind.radius() * (equation.scheme == Scheme::rkl2 ? 2 : 1));
}

/// Everything but the MPI time between two ranks.
BlockCost cost_alone(Backend& backend, const Communicator& alone, const HaloLayout& layout,
                     const Case& setup) {
  const Timer timer(backend, alone, seconds_per_timing);
  const Equation equation = Equation::of(setup);
  TrialBlock block(backend, alone, layout, setup.compute, equation);
  const int depth = block.stepper().depth();
  const auto time = [&](const RoundParts& parts) {
    return median_seconds(timer, [&] { block.rehearse(parts); }) / depth;
  };
  const std::vector<HaloLink> links = round_links(layout, equation, depth);
  BareExchange messages(alone, links, setup.compute.precision, 0);
  const double mpi_self = median_seconds(timer, [&] { messages.run(); }) / depth;
  return {.cells = static_cast<double>(block.stepper().owned().volume()),
          .face_cells = static_cast<double>(layout.face_cells()),
          .compute = time({.exchange = false}),
          .rim = time({.exchange = false, .interior = false}),
          .staging = std::max(time({.interior = false, .rim = false}) - mpi_self, 0.0),
          .mpi_self = mpi_self,
          .exchanges = 1.0 / depth,
          .bytes = HaloExchange::bytes(links, setup.compute.precision) / depth};
}

}  // namespace

Calibration calibrate(Backend& backend, const Communicator& pair, const Study& study) {
  const int first_ranks = *study.ranks.begin();
  const Case setup = point_case(study, first_ranks);
  const Communicator alone = pair.split(pair.rank());
  Calibration calibration{.overlaps = backend.make_courier(0)->runs_beside_host(), .blocks = {}};
  for (const Index3& cells :
       block_ladder(setup.grid, static_cast<double>(setup.grid.cell_count()) / first_ranks)) {
    const HaloLayout layout(Decomposition(cells, {1, 1, 1}), true);
    BlockCost cost = pair.is_root() ? cost_alone(backend, alone, layout, setup) : BlockCost{};
    const auto depth = static_cast<int>(std::lround(1 / pair.max(cost.exchanges)));
    BareExchange messages(pair, round_links(layout, Equation::of(setup), depth), setup.compute.precision,
                          1 - pair.rank());
    cost.mpi_pair = median_seconds(Timer(backend, pair, seconds_per_timing), [&] { messages.run(); }) / depth;
    calibration.blocks.push_back(cost);
  }
  return calibration;
}

}  // namespace halocline
