#include "solver/flow/step_choice.hpp"

#include "physics/medium_statistics.hpp"
#include "solver/flow/flow_equations.hpp"

namespace halocline {
namespace {

constexpr int most_halvings = 60;

/// How far data may be from a straight line within a step, over their size. A sine then takes some 45 steps
/// in its period.
constexpr double most_bend = 0.02;

/// With this share of a radian in each step, a buoyant wave's frequency is right to 0.3%.
constexpr double buoyant_phase = 0.25;

}  // namespace

double viscous_rate_of(const Case& setup) {
  double rate = 0;
  for (int axis = 0; axis < setup.grid.dimensions; ++axis) {
    if (setup.grid.varies_along(axis))
      rate += 4 * setup.flow.value().viscosity / std::pow(setup.grid.least_width(axis), 2);
  }
  return rate;
}

StepChoice::StepChoice(const Case& setup, double scalar_rate)
    : setup_(setup),
      flow_(setup.flow.value()),
      data_(setup),
      scalar_rate_(scalar_rate),
      viscous_rate_(viscous_rate_of(setup)),
      longest_acceleration_(longest_acceleration_of(setup)) {
  for (int axis = 0; axis < setup.grid.dimensions; ++axis) {
    if (setup.grid.varies_along(axis)) inverse_widths_[axis] = 1 / setup.grid.least_width(axis);
  }
}

double StepChoice::viscous_limit() const { return rk3_stability_interval / viscous_rate_; }

/// A step may always be as long as is safe for an explicit scheme under the present forces. Beyond that it
/// grows by a tenth at a time. That follows a flow which those forces accelerate, and any transient that
/// began with the run.
double StepChoice::next_step(const Situation& now) const {
  constexpr double growth = 1.1;
  double safe = std::min(flow_.courant / now.courant_rate, explicit_limit(now.courant_rate));
  // A fluid at rest without viscosity has no time of its own.
  if (std::isinf(safe)) safe = setup_.end.time > 0 ? *setup_.end.time / 100 : 1;
  const double limit = setup_.scheme == SchemeChoice::implicit ? flow_.courant / now.courant_rate : safe;
  constexpr double longest_step = 1e30;  // Single precision must hold it too.
  const double grown =
      std::max(std::min(growth * now.last_step, longest_step), shortened_for_acceleration(now, safe, true));
  const double for_buoyancy = buoyant_phase / now.buoyancy_rate;
  return shortened_for_data(now,
                            shortened_for_acceleration(now, std::min({limit, grown, for_buoyancy}), false));
}

bool StepChoice::is_overtaken(const Situation& half_way, double dt) const {
  return dt * half_way.buoyancy_rate > 2 * buoyant_phase ||
         courant_at_end(half_way, dt, true) > 2 * flow_.courant;
}

/// The three stages are stable within the line from -2.4 to -1.6 + 1.73 i. An explicit field takes several
/// Euler steps' worth in each.
double StepChoice::explicit_limit(double courant_rate) const {
  constexpr double scalar_steps = 4;
  const double limit = 2.4 / (viscous_rate_ + 0.8 / Flow::most_courant * courant_rate);
  return setup_.scheme == SchemeChoice::implicit ? limit : std::min(limit, scalar_steps / scalar_rate_);
}

double StepChoice::courant_at_end(const Situation& now, double dt, bool with_present_forces) const {
  const ChangingData::Changes changes = data_.changes_in({now.time, now.time + dt});
  const std::array added = acceleration_from(changes.force, changes.pressure, setup_.grid);
  const double duration = std::min(dt, longest_acceleration_);
  double rate = now.courant_rate;
  for (int axis = 0; axis < axis_count; ++axis) {
    const double acceleration = added[axis] + (with_present_forces ? now.acceleration[axis] : 0);
    rate += (changes.wall_velocity[axis] + acceleration * duration) * inverse_widths_[axis];
  }
  return rate * dt;
}

double StepChoice::shortened_for_acceleration(const Situation& now, double dt,
                                              bool with_present_forces) const {
  constexpr double allowed_rise = 1.25;
  for (int count = 0; count < 4 * most_halvings &&
                      courant_at_end(now, dt, with_present_forces) > allowed_rise * flow_.courant;
       ++count)
    dt *= 0.8;
  return dt;
}

/// A step that is much longer than the last allows less bend, or it would apply the tail of a pulse all
/// along.
double StepChoice::shortened_for_data(const Situation& now, double dt) const {
  constexpr double steps_ahead = 16;
  const double horizon = now.time + steps_ahead * dt;
  const double longest = dt;
  std::optional<double> across_switch;
  for (int count = 0; count < most_halvings; ++count, dt /= 2) {
    const double share = most_bend * (now.last_step > 0 ? std::min(2 * now.last_step / dt, 1.0) : 1);
    const ChangingData::Smoothness smoothness =
        data_.smoothness_in({now.time, now.time + dt}, horizon, share);
    if (smoothness == ChangingData::Smoothness::straight) break;
    if (smoothness == ChangingData::Smoothness::curved) continue;
    if (!across_switch) across_switch = step_across_switch(now.time, longest);
    if (dt <= *across_switch) break;
  }
  return dt;
}

/// No step is short enough for a jump. So one that crosses it is a share of the usual step `dt`, or of the
/// length of a pulse near the present time.
double StepChoice::step_across_switch(double time, double dt) const {
  constexpr int halvings_for_a_pulse = 16;
  constexpr double share = 1.0 / 64;
  for (int count = 0;
       count < halvings_for_a_pulse && data_.has_pulse_in({std::max(time - dt, 0.0), time + dt}, most_bend);
       ++count)
    dt /= 2;
  return share * dt;
}

}  // namespace halocline
