#include "study/calibrate.hpp"

#include "core/statistics.hpp"
#include "mpi/bare_exchange.hpp"
#include "mpi/halo/exchange.hpp"
#include "solver/fields/timer.hpp"
#include "study/point_case.hpp"

namespace halocline {
namespace {

constexpr double seconds_per_timing = 0.01;

/// Sides of 16, 24, 32, 48 and so on, ending with the largest block that holds no more than `cells`.
std::vector<Index3> block_sizes(const Grid& grid, double cells) {
  const auto block_of = [&](Index side) {
    Index3 block{side, 1, 1};
    for (int axis = 1; axis < grid.dimensions; ++axis) block[axis] = grid.varies_along(axis) ? side : 1;
    return block;
  };
  std::vector<Index3> sizes{block_of(16)};
  for (Index side = 24; static_cast<double>(product(block_of(side))) <= cells;
       side += static_cast<Index>(std::bit_floor(static_cast<std::size_t>(side))) / 2) {
    sizes.push_back(block_of(side));
  }
  return sizes;
}

template <class Work>
double median_seconds(const Timer& timer, const Work& work) {
  return median({timer.seconds_per_call(work), timer.seconds_per_call(work), timer.seconds_per_call(work)});
}

/// What a round of the trial costs, and how much it exchanges.
struct Measurement {
  BlockCost cost;
  int stages = 0;
  int halo_layers = 0;
};

/// Measures all costs of a block on one rank, except `mpi_pair`, which needs two.
Measurement measure_alone(Backend& backend, const Communicator& alone, const HaloLayout& layout,
                          const Problem& problem) {
  const Precision precision = problem.settings().compute.precision;
  const Grid grid{.dimensions = problem.settings().grid.dimensions, .cells = layout.decomposition().cells()};
  Subdomain subdomain(backend, alone, grid, layout, precision);
  const std::unique_ptr<Trial> trial = problem.make_trial(subdomain);
  const Timer timer(backend, alone, seconds_per_timing);
  const int stages = trial->stages_per_round();
  const auto time = [&](const RoundParts& parts) {
    return median_seconds(timer, [&] { trial->rehearse(parts, 1); }) / stages;
  };
  const std::vector<HaloLink> links = layout.links(0, trial->halo_layers());
  BareExchange messages(alone, links, precision, 0);
  const double mpi_self = median_seconds(timer, [&] { messages.run(); }) / stages;
  const BlockCost cost{.cells = static_cast<double>(grid.cell_count()),
                       .face_cells = static_cast<double>(layout.face_cells()),
                       .compute = time({.exchange = false}),
                       .rim = time({.exchange = false, .interior = false}),
                       .staging = std::max(time({.interior = false, .rim = false}) - mpi_self, 0.0),
                       .mpi_self = mpi_self,
                       .exchanges = 1.0 / stages,
                       .bytes = HaloExchange::bytes(links, precision) / stages};
  return {cost, stages, trial->halo_layers()};
}

}  // namespace

Calibration calibrate(Backend& backend, const Communicator& pair, const Study& study) {
  const int first_ranks = *study.ranks.begin();
  const std::unique_ptr<Problem> problem = point_problem(study, first_ranks);
  const RunSettings& setup = problem->settings();
  const Communicator alone = pair.split(pair.rank());
  Calibration calibration{.overlaps = backend.is_gpu(), .blocks = {}};
  for (const Index3& cells :
       block_sizes(setup.grid, static_cast<double>(setup.grid.cell_count()) / first_ranks)) {
    const HaloLayout layout(Decomposition(cells, {1, 1, 1}), true);
    Measurement measured;
    pair.on_root([&] { measured = measure_alone(backend, alone, layout, *problem); });
    BareExchange messages(pair, layout.links(0, static_cast<int>(pair.max(measured.halo_layers))),
                          setup.compute.precision, 1 - pair.rank());
    const double seconds = median_seconds(Timer(backend, pair, seconds_per_timing), [&] { messages.run(); });
    measured.cost.mpi_pair = seconds / pair.max(measured.stages);
    calibration.blocks.push_back(measured.cost);
  }
  return calibration;
}

}  // namespace halocline
