#include "solver/steady_state.hpp"

#include <numbers>

#include "mpi/exact_sum.hpp"

namespace halocline {
namespace {

Index test_period(Scheme scheme, Index step) {
  if (scheme == Scheme::rkl2) return 1;
  return std::clamp<Index>(static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(step))) / 8, 16,
                           4096);
}

/// Collective. The sum over all walls of the flow for each unit by which the cells inside differ from them.
double wall_conductance(const Block& block, double time) {
  std::vector<double> terms;
  for (const WallPatch& patch : block.walls.patches()) {
    const WallPatch::Closures closures = patch.closures(time);
    patch.layer().intersection(block.stepper.owned()).for_each_cell([&](const Index3& cell) {
      terms.push_back(closures[patch.index_of(cell)].weight * patch.conductance(cell) *
                      block.setup.grid.face_area(patch.wall().axis));
    });
  }
  return sum_over_ranks(block.communicator, terms);
}

/// The latest time that the run could reach.
double horizon(const Case& setup, const Plan& plan) {
  if (!setup.controls_error() || setup.end.time) return plan.forecast.end.time;
  const double longest = LongStep::longest(LongStep::most_controlled_stages, plan.survey.spectral_radius);
  return std::min(longest, 1e12 * plan.schedule.dt()) * static_cast<double>(setup.end.steps.value());
}

/// Whether this rank's walls will yet move the field by more than `allowed`. Half of the looks are spread
/// evenly but out of step with any period, and half in geometric progression, to see what comes soon.
bool walls_will_change(const Block& block, const Plan& plan, const Range& range, double time,
                       double allowed) {
  const double end = horizon(block.setup, plan);
  // A changed flux goes on adding to the field for as long as the run lasts.
  const double leverage = (end - time) * plan.survey.fastest.total();
  constexpr int looks = 512;
  for (const WallPatch& patch : block.walls.patches()) {
    if (!patch.wall().changes_in_time() || end <= time) continue;
    const WallPatch::Closures now = patch.closures(time);
    for (int look = 1; look <= looks; ++look) {
      const double share = std::fmod(look * std::numbers::phi, 1.0);
      for (const double later : {std::lerp(time, end, share), time * std::pow(end / time, share)}) {
        if (largest_departure(patch.closures(later), now, 0, range, leverage) > allowed) return true;
      }
    }
  }
  return false;
}

}  // namespace

double relaxation_time(const Block& block, const Plan& plan, double time) {
  const Grid& grid = block.setup.grid;
  const MediumSurvey& survey = plan.survey;
  const double length = grid.longest_side();
  double relaxation = survey.speed.empty() ? horizon(block.setup, plan) : length / survey.speed.lowest;
  if (!survey.conductivity.empty() && length > 0) {
    relaxation = length * length * survey.heat_capacity.highest / survey.conductivity.lowest;
    const double capacity =
        survey.heat_capacity.highest * grid.cell_volume() * static_cast<double>(grid.cell_count());
    if (const double conductance = wall_conductance(block, time); conductance > 0)
      relaxation += capacity / conductance;
  }
  return survey.decay.lowest > 0 ? std::min(relaxation, 1 / survey.decay.lowest) : relaxation;
}

Index steps_to_steady_test(Scheme scheme, Index step) {
  return steps_to_multiple(step, test_period(scheme, step));
}

bool is_steady_test_step(Scheme scheme, Index step) {
  return step > 0 && step % test_period(scheme, step) == 0;
}

bool is_steady(Block& block, const Plan& plan, const Range& range, double time) {
  Stepper& stepper = block.stepper;
  block.walls.load({.time = time});
  stepper.evaluate(stepper.field(), {.gain = 1}, {.increments = stepper.spare()});
  const Survey rates = block.field.survey(stepper.spare());
  if (!rates.finite()) return false;

  const double allowed = block.setup.until_steady.value() * range.scale();
  // Below this, the rates of a field in double precision are its round-off.
  const double noise = 16 * epsilon_of(Precision::float64) * range.magnitude() * plan.survey.fastest.total();
  if (rates.magnitude() > noise && rates.magnitude() * relaxation_time(block, plan, time) > allowed)
    return false;
  const bool more_to_come = walls_will_change(block, plan, range, time, allowed);
  return block.communicator.max(more_to_come ? 1 : 0) == 0;
}

}  // namespace halocline
