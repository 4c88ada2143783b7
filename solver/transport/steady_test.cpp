#include "solver/transport/steady_test.hpp"

#include <algorithm>
#include <cmath>

#include "mpi/exact_sum.hpp"

namespace halocline {

double SteadyTest::relaxation_time(double time) {
  const Grid& grid = subdomain_.grid();
  const double length = grid.longest_side();
  double relaxation = medium_.speed.empty() ? latest_time_ : length / medium_.speed.lowest;
  if (!medium_.conductivity.empty() && length > 0) {
    relaxation = length * length * medium_.heat_capacity.highest / medium_.conductivity.lowest;
    const double capacity =
        medium_.heat_capacity.highest * grid.mean_cell_volume() * static_cast<double>(grid.cell_count());
    for (const Contact& contact : physics_.contacts)
      relaxation += length * medium_.heat_capacity.highest * contact.resistance;
    if (const double conductance = wall_conductance(time); conductance > 0)
      relaxation += capacity / conductance;
  }
  return medium_.decay.lowest > 0 ? std::min(relaxation, 1 / medium_.decay.lowest) : relaxation;
}

/// The relaxation time is cheap, but knows nothing of winding paths. So if that estimate says that the field
/// is steady, a solve must confirm it.
SteadyTest::Verdict SteadyTest::judge(const FieldView& rates, const Range& range, const Period& ahead,
                                      const Steps& steps) {
  const double time = ahead.start;
  const double latest = std::max(ahead.end, latest_time_);
  distance_.reset();
  const FieldStatistics statistics = subdomain_.statistics(rates);
  if (!statistics.finite()) return Verdict::unsteady;
  const double rate = statistics.magnitude();
  const bool is_round_off = rate <= round_off_rate(range);
  const double allowed = tolerance_ * range.scale();
  const auto is_too_far = [&](double to_come) {
    if (to_come > allowed && allowed > 0) distance_ = to_come / allowed;
    return to_come > allowed;
  };
  // The estimate rate * relaxation time is far too large in two cases, so the solve alone decides there. With
  // implicit steps, a cell whose centre lies almost on a surface has an unbounded rate. In a computed flow, a
  // body may have a far greater conductivity and heat capacity than the fluid.
  const bool has_bodies = physics_.is_carried_by_computed_flow && !physics_.materials.empty();
  const bool rates_mislead =
      (has_bodies || (steps.are_implicit && !physics_.open_surfaces().empty())) && remaining_;
  if (!is_round_off && !rates_mislead && is_too_far(rate * relaxation_time(time))) return Verdict::unsteady;
  if (walls_will_change(range, Period::whole(time, latest), allowed)) return Verdict::unsteady;
  if (rate == 0 || !remaining_) return Verdict::steady;

  const double to_come = remaining_->estimate({rates, rate, is_round_off, time}, latest, allowed);
  if (!is_too_far(to_come)) return Verdict::steady;
  if (!is_round_off) return Verdict::unsteady;
  if (to_come > frozen_share(time, steps.implicit_dt) * range.magnitude()) return Verdict::stalled;
  shortfall_ = to_come / range.scale();
  return Verdict::steady;
}

/// How far from the steady state rounding may stop the steps, over the field's magnitude. A step no longer
/// moves a cell by less than half an ulp.
double SteadyTest::frozen_share(double time, std::optional<double> implicit_dt) {
  constexpr double of_explicit_steps = 1e-9;  // On a grid of a thousand cells a side.
  if (!implicit_dt) return of_explicit_steps;
  return std::min(64 * epsilon_of(Precision::float64) * (1 + relaxation_time(time) / *implicit_dt),
                  of_explicit_steps);
}

/// A rate below this is no more than the round-off of a field in double precision. The stages of a long step
/// spread that as waves, which grow as they converge on an axis.
double SteadyTest::round_off_rate(const Range& range) const {
  const Grid& grid = subdomain_.grid();
  const double focusing = grid.is_radial(0) ? std::sqrt(grid.size[0] / grid.centre(0, 0)) : 1;
  return 16 * epsilon_of(Precision::float64) * range.magnitude() * medium_.fastest.total() *
         std::max(focusing, 1.0);
}

/// The walls' total conductance: the diffusive flow through them per unit of difference between the cells
/// next to them and the walls' values.
double SteadyTest::wall_conductance(double time) {
  if (fixed_wall_conductance_) return *fixed_wall_conductance_;
  std::vector<double> terms;
  const std::vector<BoundaryPatch::Closures>& closures = walls_.closures(time);
  for (std::size_t number = 0; number < walls_.sides().size(); ++number) {
    const WallPatch& patch = walls_.sides()[number];
    patch.layer().intersection(subdomain_.owned()).for_each_cell([&](const Index3& cell) {
      terms.push_back(closures[number][patch.index_of(cell)].weight * patch.face(cell).conductance *
                      subdomain_.grid().face_area(patch.wall().axis, cell, patch.wall().side));
    });
  }
  for (std::size_t number = walls_.sides().size(); const SurfacePatch& patch : walls_.surfaces()) {
    for (Index slot = 0; slot < patch.count(); ++slot) {
      if (subdomain_.owned().contains(patch.links()[slot].cell))
        terms.push_back(closures[number][slot].weight * patch.conductance(slot));
    }
    ++number;
  }
  const double conductance = sum_over_ranks(subdomain_.communicator(), terms);
  if (!walls_.change()) fixed_wall_conductance_ = conductance;
  return conductance;
}

/// Whether later changes of the walls will move the field by more than `allowed`.
bool SteadyTest::walls_will_change(const Range& range, const Period& ahead, double allowed) const {
  if (!walls_.change() || ahead.end <= ahead.start) return false;
  // A changed flux goes on adding to the field for as long as the run lasts.
  const double amplification = (ahead.end - ahead.start) * medium_.fastest.total();
  const std::vector<BoundaryPatch::Closures>& now = walls_.closures(ahead.start);
  bool will_change = false;
  walls_.for_each_changing([&](std::size_t number) {
    const BoundaryPatch& patch = walls_.patch(number);
    const auto differs = [&](Index slot, const WallClosure<double>& later) {
      return largest_effect(later, now[number][slot], range, amplification) > allowed;
    };
    const double negligible_swing = patch.wall().changes_only_values() ? allowed / 4 : 0;
    will_change = will_change || patch.ever(ahead, negligible_swing, differs);
  });
  return subdomain_.communicator().any(will_change);
}

}  // namespace halocline
