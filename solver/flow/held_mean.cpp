#include "solver/flow/held_mean.hpp"

namespace halocline {

HeldMean::HeldMean(const Case& setup, FlowSpace& space, Projector& projector, const flow::WallTables& walls)
    : space_(space), projector_(projector) {
  constexpr double least_response = 1e-4;
  const Means& means = setup.flow.value().mean_velocity;
  for (int axis = 0; axis < axis_count && space.has_bodies(); ++axis) {
    if (means[axis]) find_response(axis, means, walls);
  }
  if (solve_small_system(responses_, {}, least_response)) return;
  std::string way = "in some direction that is held";
  for (int axis = 0; axis < axis_count; ++axis) {
    if (means[axis] && responses_[axis][axis] < least_response)
      way = std::string("along ") + axis_names[axis];
  }
  throw SharedError(
      setup.keys.error("flow.mean_velocity", "the bodies leave the fluid no way through the box " + way +
                                                 "; check them, use more cells, or hold fewer axes"));
}

HeldMean::Result HeldMean::project(Velocity& velocity, Velocity& spare, Projector::Task task,
                                   const Means& means, std::optional<double> speed,
                                   const std::optional<Projector::PressureChange>& of_impulse) {
  if (!space_.has_bodies()) {
    task.added = shortfall_of(velocity, means, speed);
    return {projector_.project(velocity, spare, task), task.added};
  }
  const flow::Maxima maxima = projector_.project(velocity, spare, task);
  if (means == Means{} || !maxima.are_finite()) return {maxima, {}};
  const auto impulse = solve_small_system(responses_, shortfall_of(velocity, means, speed)).value();
  add_impulse(velocity, impulse);
  return {projector_.project(velocity, spare,
                             {.walls = task.walls, .pressure = of_impulse, .least_speed = task.least_speed}),
          impulse};
}

std::array<double, axis_count> HeldMean::shortfall_of(const Velocity& velocity, const Means& means,
                                                      std::optional<double> speed) {
  std::array<double, axis_count> shortfall{};
  for (int axis = 0; axis < axis_count; ++axis) {
    if (const std::optional<double> held = means[axis])
      shortfall[axis] = *held - space_.mean(velocity[axis], speed);
  }
  return shortfall;
}

void HeldMean::add_impulse(const Velocity& velocity, const std::array<double, axis_count>& impulse) {
  space_.blend(velocity, velocity, velocity, {.offsets = impulse}, {});
}

void HeldMean::find_response(int axis, const Means& means, const flow::WallTables& walls) {
  Velocity response = space_.borrow_velocity();
  Velocity spare = space_.borrow_velocity();
  for (int component = 0; component < space_.dimensions(); ++component) space_.clear(response[component]);
  std::array<double, axis_count> impulse{};
  impulse[axis] = 1;
  add_impulse(response, impulse);
  projector_.project(response, spare, {.walls = walls, .least_speed = 1});
  for (int held = 0; held < axis_count; ++held) {
    if (means[held]) responses_[held][axis] = space_.mean(response[held], 1);
  }
}

}  // namespace halocline
