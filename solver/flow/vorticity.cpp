#include "solver/flow/vorticity.hpp"

#include "core/extra_names.hpp"

namespace halocline {

std::vector<FieldDescription> Vorticity::descriptions(const Case& setup) {
  if (!setup.output.extras.contains(Extra::vorticity)) return {};
  const FieldDescription whole{
      .name = vorticity_name, .role = FieldRole::derived, .has_voids = setup.physics.has_voids()};
  if (setup.grid.dimensions == 2) return {whole};
  std::vector components(axis_count, whole);
  for (int axis = 0; axis < axis_count; ++axis) {
    components[axis].name = component_name(vorticity_name, axis);
    components[axis].vector = vorticity_name;
  }
  return components;
}

Vorticity::Vorticity(const Case& setup, const ExtraFields& extras) {
  std::ranges::transform(descriptions(setup), components_.begin() + (setup.grid.dimensions == 2 ? 2 : 0),
                         [&](const FieldDescription& field) { return extras.find(field.name); });
}

void Vorticity::update(FlowSolver& solver, double time) const {
  FlowSpace& space = solver.space();
  flow::Curl curl{.cells = space.owned_cells(),
                  .grid = space.grid(),
                  .walls = solver.equations().walls().at(time).tables,
                  .velocity = solver.state().velocity.values(),
                  .targets = {},
                  .shift = space.shift_to(space.subdomain().owned())};
  std::ranges::transform(components_, curl.targets.begin(), strided_values);
  space.run(curl);
}

}  // namespace halocline
