#include "physics/bodies.hpp"

#include "physics/materials/crossings.hpp"

namespace halocline {
namespace {

/// `shares` are of the narrowest cell along each axis.
Grid moved(Grid grid, const Position& shares) {
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    double narrowest = grid.spacing(axis);
    for (Index cell = 0; grid.is_stretched(axis) && cell < grid.cells[axis]; ++cell)
      narrowest = std::min(narrowest, grid.width(axis, cell));
    grid.origin[axis] += shares[axis] * narrowest;
    if (!grid.is_stretched(axis)) continue;
    Stretching stretching = *grid.stretching[axis];
    for (double& edge : stretching.edges) edge += shares[axis] * narrowest;
    grid.stretch(axis, std::move(stretching));
  }
  return grid;
}

template <class Test>
void clear_where(HostField& flags, const Test& test) {
  flags.box().for_each_cell([&](const Index3& cell) {
    if (test(cell)) flags[cell] = 0;
  });
}

}  // namespace

Bodies::Bodies(const Medium& medium) : medium_(medium) {
  for (const Position& shares : {Position{1e-3, 7e-4, 4e-4}, {-6e-4, 9e-4, 0}, {2e-4, -8e-4, 0}})
    moved_grids_.push_back(moved(medium.setup().grid, shares));
}

bool Bodies::may_matter(const Case& setup) {
  const Physics& physics = setup.physics;
  if (!physics.flows() || physics.is_carried_by_computed_flow) return false;
  if (!(physics.constant(Property::heat_capacity) > 0)) return true;
  if (physics.stream_function)
    return !physics.constant(Property::conductivity_x) || !physics.constant(Property::conductivity_y);
  const auto is_constant = [](const FieldInput& component) { return component.constant().has_value(); };
  const auto never_rests = [](const FieldInput& component) { return component.constant().value_or(0) != 0; };
  return !std::ranges::all_of(physics.velocity, is_constant) &&
         std::ranges::none_of(physics.velocity, never_rests);
}

HostField Bodies::in(const Box& box) const {
  const Physics& physics = medium_.setup().physics;
  HostField bodies = HostField::filled(box, 1);
  if (physics.stream_function) {
    clear_where_it_slopes(*physics.stream_function, bodies);
  } else {
    clear_where_it_moves(bodies);
  }
  const HostField capacity = medium_.sample(Property::heat_capacity, box);
  std::ranges::transform(bodies.values(), capacity.values(), bodies.values().begin(),
                         [](double rests, double c) { return c == 0 ? 1 : rests; });
  return bodies;
}

HostField Bodies::with_slivers(HostField bodies) const {
  if (!medium_.setup().physics.has_voids()) return bodies;
  const MaterialMap materials = medium_.shapes().map(bodies.box());
  for (const Crossing& sliver : find_slivers(medium_.shapes(), materials, bodies.box()))
    bodies[sliver.cell] = 1;
  return bodies;
}

/// A file has values only at the centres themselves.
HostField Bodies::near_centres(const FieldInput& input, std::size_t grid, const Box& box) const {
  if (input.is_from_file()) return medium_.at_centres(input, box);
  return sample_with_images(medium_.setup().grid, box, {}, [&](const FieldView& part) {
    cpu::sample(*input.expression(), moved_grids_[grid], 0, part);
  });
}

void Bodies::clear_where_it_moves(HostField& rests) const {
  for (const FieldInput& component : medium_.setup().physics.velocity) {
    const HostField values = near_centres(component, 0, rests.box());
    std::ranges::transform(rests.values(), values.values(), rests.values().begin(),
                           [](double so_far, double value) { return value == 0 ? so_far : 0; });
  }
}

/// A stream function from a file is level in a cell that has a neighbour of the same value along each axis.
void Bodies::clear_where_it_slopes(const FieldInput& stream_function, HostField& rests) const {
  const HostField own = near_centres(stream_function, 0, rests.box().grown({1, 1, 0}));
  for (int axis = 0; axis < 2; ++axis) {
    if (stream_function.is_from_file()) {
      clear_where(rests, [&](const Index3& cell) {
        return own[cell] != own[shifted(cell, axis, -1)] && own[cell] != own[shifted(cell, axis, 1)];
      });
    } else {
      const HostField beside = near_centres(stream_function, axis + 1, rests.box());
      clear_where(rests, [&](const Index3& cell) { return own[cell] != beside[cell]; });
    }
  }
}

}  // namespace halocline
