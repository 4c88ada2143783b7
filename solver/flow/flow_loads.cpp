#include "solver/flow/flow_loads.hpp"

namespace halocline {
namespace {

constexpr double no_period = std::numeric_limits<double>::infinity();

/// In 2D, there is a torque only about z.
int first_torque_axis(const Grid& grid) { return grid.dimensions == 3 ? 0 : 2; }

flow::LoadTarget target_of(const Case& setup, MaterialNumber number, double time) {
  const Material& body = setup.physics.materials[number];
  flow::LoadTarget target{.body = number, .centre = body.centre.value_or(Position{})};
  const bool is_uniform = std::ranges::none_of(
      body.velocity, [](const Expression& one) { return one.inputs().contains_position(); });
  const Point anywhere;
  for (int axis = 0; axis < axis_count; ++axis) {
    const bool wraps = body.centre && axis < setup.grid.dimensions && !setup.grid.walled[axis];
    target.periods[axis] = no_period;
    if (wraps) target.periods[axis] = setup.grid.size[axis];
    if (is_uniform && axis < std::ssize(body.velocity))
      target.uniform_velocity[axis] = PointEvaluator()(body.velocity[axis], {&anywhere, 1}, time)[0];
  }
  return target;
}

flow::LoadTarget target_of(const FlowWall& wall) {
  return {.is_wall = true,
          .wall_axis = wall.axis,
          .wall_side = wall.side,
          .periods = {no_period, no_period, no_period}};
}

/// The cells beside a wall, and the positions of its faces.
Box reach_of(const FlowSpace& space, const FlowWall& wall) {
  const Index inside = space.subdomain().grid().next_to_wall(wall.axis, wall.side);
  const Box block = space.with_wall_faces();
  return block.intersection(block.with_range(wall.axis, inside, inside + 1 + wall.side));
}

void add_loads(FlowSpace& space, double unit, flow::Loads loads, std::vector<double>& values) {
  const Grid& grid = space.subdomain().grid();
  std::array<double, axis_count> torque{};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    loads.force_axis = axis;
    loads.torque_axis = std::max(axis, first_torque_axis(grid));
    const Tally sums = space.measure(loads, std::nullopt);
    values.push_back(unit * sums.first.total());
    torque[loads.torque_axis] = unit * sums.second.total();
  }
  values.insert(values.end(), torque.begin() + first_torque_axis(grid), torque.end());
}

}  // namespace

std::vector<std::string> load_columns(const Case& setup) {
  std::vector<std::string> columns;
  const auto add = [&](const std::string& name) {
    for (int axis = 0; axis < setup.grid.dimensions; ++axis)
      columns.push_back("force." + name + "." + axis_names[axis]);
    for (int axis = first_torque_axis(setup.grid); axis < axis_count; ++axis)
      columns.push_back("torque." + name + "." + axis_names[axis]);
  };
  for (const Material& body : setup.physics.materials) add(body.name);
  for (const FlowWall& wall : setup.flow.value().walls) add(wall.name());
  return columns;
}

std::vector<double> measure_loads(FlowSolver& solver, const FlowSolver::Forces& forces,
                                  const flow::Incline& level, double time, double time_scale) {
  FlowEquations& equations = solver.equations();
  FlowSpace& space = solver.space();
  const Case& setup = equations.setup();
  const Flow& flow = equations.flow();
  const Velocity acceleration = space.borrow_velocity();
  FlowEquations::Stage stage = solver.stage_of_acceleration(time, time_scale);
  equations.take_stage(stage, acceleration);
  stage.pressures = {forces.pressure.view(), forces.pressure.view()};
  stage.driving_force = forces.driving_force;
  flow::Loads loads{
      .momentum = on_cells(space.owned_cells(), equations.momentum_of(stage, acceleration)),
      .surfaces = equations.surfaces_at(time),
      .damping = stage.damping_time * flow.viscosity,
      .acceleration = acceleration.values(),
      .added_pressure = {level.offset + equations.walls().boundary().reference_pressure() / flow.density,
                         level.slope}};
  std::vector<double> values;
  const auto add = [&](const flow::LoadTarget& target, const Box& reach) {
    loads.target = target;
    add_loads(space, flow.density * setup.grid.mean_cell_volume(), on_cells(space.cells_of(reach), loads),
              values);
  };
  for (MaterialNumber body = 0; body < setup.physics.unclaimed(); ++body)
    add(target_of(setup, body, time), equations.bodies()->reach_of(body));
  for (const FlowWall& wall : flow.walls) add(target_of(wall), reach_of(space, wall));
  return values;
}

}  // namespace halocline
