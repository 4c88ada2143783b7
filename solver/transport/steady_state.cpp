#include "solver/transport/steady_state.hpp"

#include <numbers>

#include "mpi/exact_sum.hpp"

namespace halocline {

double SteadyTest::relaxation_time(double time) const {
  const Grid& grid = subdomain_.grid();
  const double length = grid.longest_side();
  double relaxation = medium_.speed.empty() ? latest_time_ : length / medium_.speed.lowest;
  if (!medium_.conductivity.empty() && length > 0) {
    relaxation = length * length * medium_.heat_capacity.highest / medium_.conductivity.lowest;
    const double capacity =
        medium_.heat_capacity.highest * grid.cell_volume() * static_cast<double>(grid.cell_count());
    if (const double conductance = wall_conductance(time); conductance > 0)
      relaxation += capacity / conductance;
  }
  return medium_.decay.lowest > 0 ? std::min(relaxation, 1 / medium_.decay.lowest) : relaxation;
}

bool SteadyTest::passes(const FieldStatistics& rates, const Range& range, double time) const {
  if (!rates.finite()) return false;
  const double allowed = tolerance_ * range.scale();
  // A rate below this is no more than the round-off of a field in double precision.
  const double noise = 16 * epsilon_of(Precision::float64) * range.magnitude() * medium_.fastest.total();
  if (rates.magnitude() > noise && rates.magnitude() * relaxation_time(time) > allowed) return false;
  return !subdomain_.communicator().any(walls_will_change(range, time, allowed));
}

/// The walls' total conductance: the diffusive flow through them per unit of difference between the cells
/// next to them and the walls' values.
double SteadyTest::wall_conductance(double time) const {
  std::vector<double> terms;
  for (const WallPatch& patch : walls_) {
    const WallPatch::Closures closures = patch.closures(time);
    patch.layer().intersection(subdomain_.owned()).for_each_cell([&](const Index3& cell) {
      terms.push_back(closures[patch.index_of(cell)].weight * patch.conductance(cell) *
                      subdomain_.grid().face_area(patch.wall().axis));
    });
  }
  return sum_over_ranks(subdomain_.communicator(), terms);
}

/// Whether later changes of this rank's walls will move the field by more than `allowed`.
///
/// The walls are sampled at two sets of times between now and the end. One is uniform in t, and the other is
/// uniform in log t, which catches a change that comes soon. The samples are placed at the fractional parts
/// of multiples of the golden ratio, so that periodic data are not always sampled at the same phase.
bool SteadyTest::walls_will_change(const Range& range, double time, double allowed) const {
  // A changed flux goes on adding to the field for as long as the run lasts.
  const double amplification = (latest_time_ - time) * medium_.fastest.total();
  constexpr int samples = 512;
  for (const WallPatch& patch : walls_) {
    if (!patch.wall().changes_in_time() || latest_time_ <= time) continue;
    const WallPatch::Closures now = patch.closures(time);
    for (int sample = 1; sample <= samples; ++sample) {
      const double share = std::fmod(sample * std::numbers::phi, 1.0);
      for (const double later :
           {std::lerp(time, latest_time_, share), time * std::pow(latest_time_ / time, share)}) {
        if (largest_effect(patch.closures(later), now, 0, range, amplification) > allowed) return true;
      }
    }
  }
  return false;
}

}  // namespace halocline
