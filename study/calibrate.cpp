#include "study/calibrate.hpp"

#include <algorithm>

#include "core/halo_description.hpp"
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

/// `repeat(count)` does the work that many times.
template <class Repeat>
double median_seconds(const Timer& timer, const Repeat& repeat) {
  return median(
      {timer.seconds_per_repeat(repeat), timer.seconds_per_repeat(repeat), timer.seconds_per_repeat(repeat)});
}

/// The share of the most that overlap could save, which a whole round that takes `round` has saved.
double overlap_achieved(const BlockCost& cost, double exchange, double round) {
  const double most = std::min(cost.compute - cost.rim, exchange);
  return most > 0 ? std::clamp((cost.compute + exchange - round) / most, 0.0, 1.0) : 0;
}

/// What a round of the trial costs, and what it exchanges. It is not yet known how much of the exchange is
/// MPI.
struct Measurement {
  BlockCost cost;
  double exchange = 0;
  int halo_layers = 0;
  HaloReport report;
};

Measurement measure_alone(Backend& backend, const Communicator& alone, const HaloLayout& layout,
                          const Problem& problem) {
  const Precision precision = problem.settings().compute.precision;
  const Grid grid{.dimensions = problem.settings().grid.dimensions, .cells = layout.decomposition().cells()};
  Subdomain subdomain(backend, alone, grid, layout, precision);
  const std::unique_ptr<Trial> trial = problem.make_trial(subdomain);
  const Timer timer(backend, alone, seconds_per_timing);
  const int stages = trial->stages_per_round();
  const auto time = [&](const RoundParts& parts) {
    return median_seconds(timer, [&](Index rounds) { trial->rehearse(parts, rounds); }) / stages;
  };
  const double exchanges = trial->exchanges_per_round() / stages;
  BlockCost cost{.cells = static_cast<double>(grid.cell_count()),
                 .face_cells = static_cast<double>(layout.face_cells()),
                 .compute = time({.exchange = false}),
                 .rim = time({.exchange = false, .interior = false}),
                 .exchanges = exchanges,
                 .bytes = HaloExchange::bytes(layout.links(0, trial->halo_layers()), precision) * exchanges};
  const double exchange = time({.interior = false, .rim = false});
  cost.overlap = overlap_achieved(cost, exchange, time({}));
  return {cost, exchange, trial->halo_layers(), trial->halo_report()};
}

/// Times blocks on the root. The other rank only answers messages.
class Calibrator {
 public:
  Calibrator(Backend& backend, const Communicator& pair)
      : backend_(backend), pair_(pair), alone_(pair.split(pair.rank())) {}

  /// Collective. The block sends its halos to itself, by the problem's route.
  Measurement measure(const Index3& cells, const Problem& problem) const {
    const HaloLayout layout(Decomposition(cells, {1, 1, 1}), true);
    Measurement measured;
    pair_.on_root([&] { measured = measure_alone(backend_, alone_, layout, problem); });
    if (pair_.any(measured.report.uses(HaloPath::messages))) {
      const std::vector<HaloLink> links = layout.links(0, static_cast<int>(pair_.max(measured.halo_layers)));
      const Precision precision = problem.settings().compute.precision;
      const double exchanges = pair_.max(measured.cost.exchanges);
      pair_.on_root([&] { measured.cost.mpi_self = time_messages(alone_, links, precision) * exchanges; });
      measured.cost.mpi_pair = time_messages(pair_, links, precision) * exchanges;
    }
    measured.cost.staging = std::max(measured.exchange - measured.cost.mpi_self, 0.0);
    return measured;
  }

 private:
  /// Each rank's peer is the other of two, or itself if it is alone.
  double time_messages(const Communicator& ranks, const std::vector<HaloLink>& links,
                       Precision precision) const {
    BareExchange messages(ranks, links, precision, ranks.size() - 1 - ranks.rank());
    return median_seconds(Timer(backend_, ranks, seconds_per_timing), [&](Index count) {
      for (Index done = 0; done < count; ++done) messages.run();
    });
  }

  Backend& backend_;
  const Communicator& pair_;
  Communicator alone_;
};

}  // namespace

Calibration calibrate(Backend& backend, const Communicator& pair, const Study& study) {
  const int first_ranks = *study.ranks.begin();
  const std::unique_ptr<Problem> problem = point_problem(study, first_ranks);
  const std::unique_ptr<Problem> by_messages =
      point_problem(study, first_ranks, {"compute.halo_exchange=host", "compute.shared_memory=false"});
  const Grid& grid = problem->settings().grid;
  const Calibrator calibrator(backend, pair);
  Calibration calibration{.overlaps = backend.is_gpu()};
  for (const Index3& cells : block_sizes(grid, static_cast<double>(grid.cell_count()) / first_ranks)) {
    const Measurement on_node = calibrator.measure(cells, *problem);
    const bool needs_a_node =
        pair.any(on_node.report.uses(HaloPath::window) || on_node.report.uses(HaloPath::peer));
    calibration.on_node.push_back(on_node.cost);
    calibration.blocks.push_back(needs_a_node ? calibrator.measure(cells, *by_messages).cost : on_node.cost);
    calibration.route = route_name(on_node.report);
  }
  return calibration;
}

}  // namespace halocline
