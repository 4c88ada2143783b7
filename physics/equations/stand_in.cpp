#include "physics/equations/stand_in.hpp"

#include "core/expression/bounds_evaluator.hpp"
#include "core/expression/point_evaluator.hpp"
#include "io/input/field_sampler.hpp"
#include "physics/equations/lowering.hpp"
#include "physics/lattice.hpp"

namespace halocline {
namespace {

/// The input's values in 5 cells along each axis. Invalid values are not refused here, since the plan does
/// that.
std::vector<double> samples_of(const Case& setup, const FieldInput& input) {
  constexpr Index per_axis = 5;
  const FieldSampler sampler(setup, input,
                             [](const Box& /*box*/) { return [](const Index3& /*cell*/) { return true; }; });
  std::vector<double> samples;
  Box{{}, {per_axis, per_axis, setup.grid.dimensions == 3 ? per_axis : 1}}.for_each_cell([&](Index3 cell) {
    for (int axis = 0; axis < axis_count; ++axis)
      cell[axis] = (2 * cell[axis] + 1) * setup.grid.cells[axis] / (2 * per_axis);
    samples.push_back(sampler.sample(Box::of_cell(cell))[cell]);
  });
  return samples;
}

std::vector<double> values_of_walls(const Case& setup, const Physics& physics) {
  const Index3& cells = setup.grid.cells;
  const std::array middle{Point{setup.grid.centre({cells[0] / 2, cells[1] / 2, cells[2] / 2})}};
  std::vector<double> values;
  for (const Wall* wall : physics.boundaries()) {
    for (const WallPart& part : wall->parts) {
      const Expression& target = part.kind == WallKind::value ? part.datum : part.ambient;
      const bool has_target = part.kind == WallKind::value || has_transfer(part.kind);
      if (has_target && !part.has_map && !target.inputs().contains_fields())
        values.push_back(PointEvaluator()(target, middle, 0)[0]);
    }
  }
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  return values;
}

Expression combined(std::string_view name, std::vector<Expression> arguments) {
  return {operator_named(name), std::move(arguments)};
}

Expression at_time(const Expression& expression, double time) {
  return expression.substituted(
      [&](Variable variable) { return variable == Variable::t ? Expression(time) : Expression(variable); });
}

/// A flow may start from rest, so this is its mean over the start and some later times. Where it is not
/// finite at a later time, that is for the run to report.
Expression typical_flow(const Expression& flow, const std::vector<double>& later_times) {
  Expression sum = at_time(flow, 0);
  for (const double time : later_times) {
    const Expression later = at_time(flow, time);
    const Expression is_finite = combined("<", {combined("abs", {later}), Expression(1e300)});
    sum = combined("+", {sum, combined("if", {is_finite, later, Expression(0.0)})});
  }
  return combined("/", {sum, Expression(static_cast<double>(later_times.size() + 1))});
}

/// A product of a function of position and one of t.
struct Factors {
  Expression of_position;
  Expression of_time;
};

std::optional<Factors> factors_of(const Expression& expression) {
  if (!expression.inputs().contains(Variable::t)) return Factors{expression, Expression(1.0)};
  const Expression::Node& last = expression.nodes().back();
  if (!is_one_of(last, {"*", "/", "negate"}))
    return expression.inputs().contains_position() ? std::nullopt
                                                   : std::optional(Factors{Expression(1.0), expression});
  const bool negates = last.arity() == 1;
  const std::optional<Factors> first = factors_of(expression.part(last.arguments[0]));
  const std::optional<Factors> second =
      factors_of(negates ? Expression(-1.0) : expression.part(last.arguments[1]));
  if (!first || !second) return {};
  const std::string_view name = negates ? "*" : last.operation->name;
  const auto joined = [&](const Expression& left, const Expression& right) {
    if (right.constant() == 1) return left;
    return left.constant() == 1 && name == "*" ? right : combined(name, {left, right});
  };
  return Factors{joined(first->of_position, second->of_position), joined(first->of_time, second->of_time)};
}

/// The sign of a function's first value that is more than round-off.
bool starts_negative(const Expression& of_time) {
  constexpr double negligible = 1e-12;
  constexpr int most_doublings = 60;
  const std::array anywhere{Point{}};
  PointEvaluator evaluator;
  for (int exponent = -most_doublings; exponent <= most_doublings; ++exponent) {
    const double end = std::ldexp(1.0, exponent);
    for (const double time : {time_of_greatest_change(of_time, {}, end), end}) {
      const double value = evaluator(of_time, anywhere, time)[0];
      if (std::abs(value) > negligible) return value < 0;
    }
  }
  return false;
}

/// With a function of t that starts positive. The function of position then has the flow's real inlets, which
/// a diversion leaves as they are.
std::optional<Factors> factors_of_flow(const Expression& expression) {
  std::optional<Factors> factors = factors_of(expression);
  if (!factors || !starts_negative(factors->of_time)) return factors;
  return Factors{combined("negate", {factors->of_position}), combined("negate", {factors->of_time})};
}

template <class PhysicsType>
auto inputs_of_flow(PhysicsType& physics) {
  std::vector<decltype(physics.velocity.data())> inputs;
  for (auto& component : physics.velocity) inputs.push_back(&component);
  if (physics.stream_function) inputs.push_back(&*physics.stream_function);
  return inputs;
}

/// One time in the midst of the run, and that at which each component has changed the most.
std::vector<double> times_to_sample_flow(const Case& setup, const Physics& physics) {
  constexpr double unremarkable_share = 0.37;
  const double end =
      setup.end.time.value_or(setup.dt.value_or(1) * static_cast<double>(setup.end.steps.value_or(1)));
  std::vector times{unremarkable_share * end};
  for (const FieldInput* input : inputs_of_flow(physics)) {
    if (input->may_change())
      times.push_back(
          time_of_greatest_change(*input->expression(), Lattice(setup.grid, {}).whole_region(), end));
  }
  return times;
}

void make_linear(Properties& properties, const std::vector<double>& typical) {
  const auto make_positive = [&](FieldInput& input, double otherwise) {
    if (!input.may_change()) return;
    const Expression value = at_time(at_typical_values(*input.expression(), typical), 0);
    const Expression is_valid =
        combined("and", {combined(">", {value, Expression(0.0)}), combined("<", {value, Expression(1e300)})});
    input.source = combined("if", {is_valid, value, Expression(otherwise)});
  };
  for (FieldInput& conductivity : properties.conductivity) make_positive(conductivity, 1e-30);
  if (properties.heat_capacity) make_positive(*properties.heat_capacity, 1);
  for (std::optional<FieldInput>* input : {&properties.source, &properties.decay}) {
    if (*input && (*input)->may_change()) (*input)->source = Expression(0.0);
  }
  properties.latent_heat.reset();
}

/// A part that is not linear becomes a transfer of nothing, to which its flux may add.
void make_linear(Wall& wall, double typical) {
  const WallPart idle{.kind = WallKind::transfer, .datum = Expression(typical)};
  if (std::ranges::any_of(wall.parts,
                          [](const WallPart& part) { return part.where.inputs().contains_fields(); }))
    wall.parts = {idle};
  for (WallPart& part : wall.parts) {
    if (part.is_linear()) continue;
    WallPart linear = idle;
    if (part.kind == WallKind::value || part.kind == WallKind::total_flux) linear.kind = part.kind;
    if (part.kind == WallKind::total_flux) linear.datum = Expression(0.0);
    if (part.flux.constant() != 0 && !part.flux.inputs().contains_fields())
      linear = {.datum = part.flux, .has_map = part.has_map};
    linear.where = part.where;
    part = std::move(linear);
  }
}

}  // namespace

std::vector<double> typical_values(const Case& setup) {
  std::vector<double> typical;
  for (const Scalar& field : setup.fields) {
    std::vector<double> values =
        field.gives_initial ? samples_of(setup, field.initial) : values_of_walls(setup, field.physics);
    // A file's missing cells are zero here.
    if (field.initial.is_from_file()) std::erase(values, 0.0);
    std::ranges::sort(values);
    typical.push_back(values.empty() ? 0 : values[values.size() / 2]);
  }
  return typical;
}

Expression at_typical_values(const Expression& expression, const std::vector<double>& typical) {
  return expression.substituted([&](Variable variable) {
    return field_of(variable) ? Expression(typical[field_of(variable).value()]) : Expression(variable);
  });
}

std::optional<Expression> time_factor_of_flow(const Physics& physics) {
  std::optional<Expression> common;
  for (const FieldInput* input : inputs_of_flow(physics)) {
    if (input->constant() == 0) continue;
    const std::optional<Factors> factors = input->is_from_file() ? Factors{Expression(), Expression(1.0)}
                                                                 : factors_of_flow(*input->expression());
    if (!factors || factors->of_time != common.value_or(factors->of_time)) return {};
    common = factors->of_time;
  }
  return common.value_or(Expression(1.0));
}

Case stand_in_for(const Case& setup, int field, const std::vector<double>& typical) {
  Scalar scalar = setup.fields[field];
  Physics& physics = scalar.physics;
  const std::vector<double> times = times_to_sample_flow(setup, physics);
  const bool has_time_factor = time_factor_of_flow(physics).has_value();
  for (FieldInput* input : inputs_of_flow(physics)) {
    if (input->may_change())
      input->source = has_time_factor ? factors_of_flow(*input->expression()).value().of_position
                                      : typical_flow(*input->expression(), times);
  }
  make_linear(physics.defaults, typical);
  for (Wall& wall : physics.walls) make_linear(wall, typical[field]);
  for (Material& material : physics.materials) {
    make_linear(material.properties, typical);
    if (material.surface) make_linear(*material.surface, typical[field]);
  }
  if (!scalar.gives_initial) scalar.initial.source = Expression(typical[field]);
  return setup.with_only(std::move(scalar));
}

}  // namespace halocline
