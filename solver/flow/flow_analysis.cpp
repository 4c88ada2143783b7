#include "solver/flow/flow_analysis.hpp"

#include <fmt/format.h>

#include "io/input/field_sampler.hpp"
#include "io/input/input_review.hpp"
#include "physics/flow/changing_data.hpp"
#include "solver/flow/flow_equations.hpp"
#include "solver/flow/flow_input_warnings.hpp"

namespace halocline {
namespace {

/// The block's part of some layers along the last axis, which are spread evenly and hold a few million cells
/// in all.
std::vector<Box> sample_slabs(const Grid& grid, const Box& owned) {
  constexpr Index most_cells = Index{1} << 22;
  const int axis = grid.dimensions - 1;
  const Index layers = grid.cells[axis];
  if (grid.cell_count() <= most_cells) return {owned};
  const Index count = std::min(std::clamp<Index>(most_cells / (grid.cell_count() / layers), 5, 255), layers);
  std::vector<Box> slabs;
  for (Index number = 0; number < count; ++number) {
    const Index layer = number * layers / count;
    const Box part = owned.intersection(grid.box().with_range(axis, layer, layer + 1));
    if (!part.empty()) std::ranges::copy(cut_into_slabs(part, most_cells), std::back_inserter(slabs));
  }
  return slabs;
}

struct StartExtremes {
  double speed = 0;
  double courant_rate = 0;
  std::array<double, axis_count> force{};

  void merge(const StartExtremes& other) {
    speed = std::max(speed, other.speed);
    courant_rate = std::max(courant_rate, other.courant_rate);
    for (int axis = 0; axis < axis_count; ++axis) force[axis] = std::max(force[axis], other.force[axis]);
  }
};

StartExtremes start_in(const Case& setup, const Box& slab) {
  const Grid& grid = setup.grid;
  const Flow& flow = setup.flow.value();
  StartExtremes extremes;
  HostField rates(slab);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const Stagger faces = stagger_of(faces_normal_to(axis));
    const HostField velocity = FieldSampler(setup, flow.initial[axis]).sample(slab, faces);
    const double mean = std::abs(flow.mean_velocity[axis].value_or(0));
    slab.for_each_cell([&](const Index3& cell) {
      const double speed = std::max(std::abs(velocity[cell]), mean);
      extremes.speed = std::max(extremes.speed, speed);
      if (grid.varies_along(axis)) rates[cell] += speed / grid.width(axis, cell[axis]);
    });
    const FieldInput force{"flow.force", flow.force[axis]};
    HostField forces = FieldSampler(setup, force).sample(slab, faces);
    extremes.force[axis] = cpu::statistics(forces.view(), slab, grid.cells).magnitude();
  }
  extremes.courant_rate = std::ranges::max(rates.values());
  return extremes;
}

std::vector<std::string> review_initial_files(const Case& setup, const Communicator& communicator,
                                              const Box& owned) {
  std::vector<FileToReview> files;
  for (const FieldInput& component : setup.flow.value().initial) {
    if (component.is_from_file()) files.push_back({&component, {}});
  }
  return review_input_files(setup, files, communicator, owned).warnings;
}

}  // namespace

/// The walls are evaluated at later times too, which refuses bad data now and not hours into the run.
FlowAnalysis FlowAnalysis::of(const Case& setup, const Communicator& communicator, const Box& owned) {
  constexpr double notable_spread = 0.01;
  FlowAnalysis analysis{.warnings = review_initial_files(setup, communicator, owned)};
  const StartExtremes start = communicator.merge(communicator.together([&] {
    StartExtremes extremes;
    for (const Box& slab : sample_slabs(setup.grid, owned)) extremes.merge(start_in(setup, slab));
    return extremes;
  }));

  FlowBoundary boundary(setup, communicator, owned, owned);
  const BoundaryValues first = boundary.at(0);
  analysis.courant_rate = std::max(start.courant_rate, first.extremes.courant_rate);
  analysis.acceleration = acceleration_from(start.force, first.extremes.pressures.width(), setup.grid);
  analysis.speed = std::max(start.speed, first.extremes.speed);
  double spread = first.spread_share;
  const std::vector<double> times =
      setup.end.time ? ChangingData(setup).telling_times(*setup.end.time) : std::vector<double>();
  for (const double time : times) {
    const BoundaryValues later = boundary.at(time);
    analysis.speed = std::max(analysis.speed, later.extremes.speed);
    spread = std::max(spread, later.spread_share);
  }
  std::ranges::move(flow_input_warnings(setup, boundary, times), std::back_inserter(analysis.warnings));
  if (spread > notable_spread) {
    analysis.warnings.push_back(
        fmt::format("flow.boundaries: on this grid the flows in and out differ, so each was changed by "
                    "{:.2g}% to match; put the edges of inlets on "
                    "those of cells, or use more cells",
                    100 * spread));
  }
  return analysis;
}

}  // namespace halocline
