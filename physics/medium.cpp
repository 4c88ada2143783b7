#include "physics/medium.hpp"

#include <fmt/format.h>

#include "core/tiling.hpp"

namespace halocline {
namespace {

/// Zero if either value is zero, and exact if the two are equal.
double harmonic_mean(double first, double second) {
  return first == second ? first : 2 * (first / (first + second)) * second;
}

HostField sample_non_negative(const FieldSampler& sampler, const Box& box) {
  HostField field = sampler.sample(box);
  if (cpu::statistics(field.view(), box, {}).min() >= 0) return field;
  box.for_each_cell([&](const Index3& cell) {
    if (field[cell] < 0)
      throw sampler.error_at(cell, fmt::format("the value is {:g}", field[cell]), "it must not be negative");
  });
  return field;
}

}  // namespace

Medium::Medium(const Case& setup)
    : setup_(setup),
      varying_(!setup.physics.has_only_diffusivity()),
      conductivity_(setup, setup.physics.conductivity),
      heat_capacity_(setup, setup.physics.heat_capacity),
      source_(setup, setup.physics.source),
      decay_(setup, setup.physics.decay) {
  for (const FieldInput& component : setup.physics.velocity) flow_.emplace_back(setup, component);
  if (setup.physics.stream_function) flow_.emplace_back(setup, *setup.physics.stream_function);
}

std::vector<Box> Medium::pieces_of(const Box& box) {
  return cut_into_tiles(box, stretched_tile(box, box.extent(2) > 1 ? Index3{64, 16, 8} : Index3{256, 32, 1}));
}

HostField Medium::conductivity(const Box& box) const { return sample_non_negative(conductivity_, box); }

HostField Medium::heat_capacity(const Box& box) const { return sample_non_negative(heat_capacity_, box); }

HostField Medium::velocity(int axis, const Box& box) const {
  const Grid& grid = setup_.grid;
  if (flow_.empty() || !grid.varies_along(axis)) return HostField(box);
  const Stagger faces = stagger_of(faces_normal_to(axis));
  if (!setup_.physics.stream_function) return flow_[axis].sample(box, faces);

  // vx = dpsi/dy and vy = -dpsi/dx. Each is the difference between the two corners of a face, so that the
  // discrete divergence of every cell is zero. The stream function psi need not be periodic.
  const int along = 1 - axis;
  const double factor = (axis == 0 ? 1 : -1) / grid.spacing(along);
  return sample_with_images(grid, box, faces, [&](const FieldView& part) {
    const HostField psi = flow_.front().sample_corners({part.box.lower, shifted(part.box.upper, along, 1)});
    part.box.for_each_cell([&](const Index3& cell) {
      *part.at<double>(cell) = factor * (psi[shifted(cell, along, 1)] - psi[cell]);
    });
  });
}

Medium::Coefficients Medium::coefficients(const Box& box) const {
  const Grid& grid = setup_.grid;
  Box wider = box;
  for (int axis = 0; axis < grid.dimensions; ++axis) --wider.lower[axis];
  const HostField k = conductivity(wider);
  const HostField c = heat_capacity(wider);
  const double unit = varying_ ? 1 : c[box.lower];

  Coefficients result;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const auto at_face = [&](const HostField& field, const Index3& cell) {
      return harmonic_mean(field[shifted(cell, axis, -1)], field[cell]) / unit;
    };
    const double spacing = grid.spacing(axis);
    const double scale = grid.varies_along(axis) ? 1 / (spacing * spacing) : 0;
    const HostField v = velocity(axis, box);
    result[coefficient::conductance(axis)] = {box,
                                              [&](const Index3& cell) { return at_face(k, cell) * scale; }};
    result[coefficient::flow(axis)] = flow_.empty() ? v : HostField(box, [&](const Index3& cell) {
      return at_face(c, cell) * v[cell] / spacing;
    });
  }
  box.for_each_cell([&](const Index3& cell) {
    if (c[cell] == 0 && k[cell] != 0)
      throw heat_capacity_.error_at(cell, "the value is 0",
                                    "it must be above zero wherever the conductivity is");
  });
  const HostField q = source_.sample(box);
  const HostField decay = decay_.sample(box);
  result[coefficient::inverse_capacity] = {
      box, [&](const Index3& cell) { return c[cell] > 0 ? unit / c[cell] : 0; }};
  result[coefficient::source] = {box,
                                 [&](const Index3& cell) { return c[cell] > 0 ? q[cell] / c[cell] : 0; }};
  result[coefficient::decay] = {box, [&](const Index3& cell) { return c[cell] > 0 ? decay[cell] : 0; }};
  return result;
}

}  // namespace halocline
