#include "solver/flow/body_force.hpp"

#include <fmt/format.h>

#include "core/expression/point_evaluator.hpp"
#include "io/input/field_sampler.hpp"

namespace halocline {
namespace {

VaryingAxes varying_axes_of(const Expression& component) {
  return {true, component.inputs().differs_along(1), component.inputs().differs_along(2)};
}

}  // namespace

BodyForce::BodyForce(const Case& setup, const FlowSpace& space)
    : setup_(setup), force_(setup.flow.value().force), subdomain_(space.subdomain()) {
  subdomain_.communicator().together([&] {
    for (int axis = 0; axis < space.dimensions(); ++axis) {
      const FieldView& view =
          fields_
              .emplace_back(Field::varying_along(varying_axes_of(force_[axis]), subdomain_.backend(),
                                                 space.stored(), subdomain_.precision()))
              .view();
      values_.fields[axis] = strided_values(view);
      if (force_[axis].inputs().contains_position()) continue;
      subdomain_.transfer().upload(view, view.distinct_cells(), [&](const FieldView& slab) {
        cpu::sample(Expression(0.0), setup.grid, 0, slab);
      });
    }
  });
  at(0);
}

double BodyForce::bytes(const Case& setup, const Box& stored) {
  double total = 0;
  for (const Expression& component : setup.flow.value().force)
    total += Field::bytes(distinct_cells_of(stored, varying_axes_of(component)), setup.compute.precision);
  return total;
}

const BodyForce::AtInstant& BodyForce::at(double time) {
  if (time_ == time) return values_;
  const Communicator& ranks = subdomain_.communicator();
  const bool is_first = !time_;
  time_.reset();
  for (int axis = 0; axis < std::ssize(force_); ++axis) {
    if (is_first || force_[axis].inputs().contains(Variable::t))
      values_.greatest[axis] = ranks.max(ranks.together([&] { return evaluate(axis, time); }));
  }
  time_ = time;
  return values_;
}

double BodyForce::evaluate(int axis, double time) {
  const Expression& component = force_[axis];
  if (!component.inputs().contains_position()) {
    const Point anywhere;
    values_.uniform[axis] = PointEvaluator()(component, {&anywhere, 1}, time)[0];
    if (!std::isfinite(values_.uniform[axis])) refuse("", time);
    return std::abs(values_.uniform[axis]);
  }
  const FieldView& field = fields_[axis].view();
  const Stagger stagger = stagger_of(faces_normal_to(axis));
  Box box = subdomain_.owned(faces_normal_to(axis));
  for (int along = 1; along < axis_count; ++along) {
    if (!field.varies[along]) box = box.with_range(along, field.box.lower[along], field.box.lower[along] + 1);
  }
  FieldStatistics extremes;
  subdomain_.transfer().upload(field, box, [&](const FieldView& slab) {
    cpu::sample(component, setup_.grid, time, slab, stagger);
    extremes.merge(cpu::statistics(slab, slab.box, setup_.grid.cells));
    if (extremes.finite()) return;
    HostField values(slab.box);
    cpu::copy({slab, values.view(), slab.box});
    slab.box.for_each_cell([&](const Index3& face) {
      if (!std::isfinite(values[face])) refuse(" at " + describe_position(setup_.grid, face, stagger), time);
    });
  });
  return extremes.magnitude();
}

void BodyForce::refuse(const std::string& place, double time) const {
  throw setup_.keys.error("flow.force", fmt::format("it is not finite{} when t = {:g}", place, time));
}

}  // namespace halocline
