#include "physics/equations/equation_set.hpp"

#include <fmt/format.h>

#include "physics/equations/stand_in.hpp"

namespace halocline {

EquationSet::EquationSet(const Case& setup) : setup_(setup), typical_(typical_values(setup)) {
  for (int field = 0; field < count(); ++field) {
    flow_time_factors_.push_back(time_factor_of_flow(physics(field)));
    stand_ins_.push_back(stand_in_for(setup, field, typical_));
  }
  scratch();
}

bool EquationSet::is_open(int axis, int side) const {
  if (flows()) return true;
  for (int field = 0; field < count(); ++field) {
    if (!wall(field, axis, side).is_insulated()) return true;
  }
  return false;
}

const Wall& EquationSet::wall(int field, int axis, int side) const {
  return *std::ranges::find_if(physics(field).walls,
                               [&](const Wall& one) { return one.axis == axis && one.side == side; });
}

Array EquationSet::lent(const std::string& name, int number, std::optional<Precision> precision) {
  return arrays_.array(fmt::format("{} {}", name, number), all_axes, ArrayCatalogue::Lent{},
                       precision.value_or(setup_.compute.precision));
}

formula::Output EquationSet::one_into_scratch(std::span<const Value> values) {
  Value chosen;
  for (std::size_t number = 0; number < values.size(); ++number)
    chosen = select(equal(StageInputs::of(&StageInputs::choice), static_cast<double>(number)), values[number],
                    chosen);
  return formula::Output::stored(chosen, scratch());
}

StepTime EquationSet::step_time() {
  return {StageInputs::of(&StageInputs::middle), StageInputs::of(&StageInputs::length),
          StageInputs::of(&StageInputs::data_offset)};
}

Value EquationSet::coefficient_time() {
  return step_time().at(StageInputs::of(&StageInputs::coefficient_offset));
}

Value EquationSet::weight_of(double StageInputs::*terms) const {
  return flows() && setup_.scheme == SchemeChoice::implicit ? StageInputs::of(terms) : 1;
}

GaussRule EquationSet::rule_for_sources() const {
  const bool has_short_steps = setup_.scheme == SchemeChoice::euler || setup_.scheme == SchemeChoice::rk3;
  return gauss_rule(0, has_short_steps ? 1 : 2);
}

Array EquationSet::sampled(const Expression& expression, const std::string& name,
                           const std::function<Point(const Index3&)>& point_of,
                           std::optional<int> flat_axis) {
  VaryingAxes varies{};
  for (int axis = 0; axis < grid().dimensions; ++axis)
    varies[axis] = expression.inputs().differs_along(axis) && axis != flat_axis;
  const auto fill = [expression, point_of](const Medium& /*medium*/, const Box& box) {
    std::vector<Point> points;
    box.for_each_cell([&](const Index3& cell) { points.push_back(point_of(cell)); });
    PointEvaluator evaluator;
    const Operand values = evaluator(expression, points, 0);
    return HostField(box, [&](const Index3& cell) { return values[box.offset_of(cell)]; });
  };
  return arrays_.array(arrays_.name_of(expression) + " at " + name, varies, ArrayCatalogue::OfCells{0, fill});
}

Array EquationSet::of_medium(int field, const std::string& name, const std::vector<Property>& properties,
                             const std::function<HostField(const Medium&, const Box&)>& fill) {
  VaryingAxes varies{};
  for (int axis = 0; axis < grid().dimensions; ++axis) {
    varies[axis] = grid().volumes_differ_along(axis) || std::ranges::any_of(properties, [&](Property one) {
                     return stand_in(field).physics.differs_along(one, axis);
                   });
  }
  return arrays_.array(fmt::format("{} of {}", name, field), varies, ArrayCatalogue::OfCells{field, fill});
}

const Antiderivative& EquationSet::antiderivative(const FieldInput& heat_capacity, int field) {
  return antiderivatives_.try_emplace(&heat_capacity, *heat_capacity.expression(), field, typical_[field])
      .first->second;
}

}  // namespace halocline
