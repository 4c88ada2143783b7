#include "physics/equations/cell_medium.hpp"

#include <fmt/format.h>

#include "physics/cell_measures.hpp"
#include "physics/medium_piece.hpp"

namespace halocline {

using formula::constant;

FieldValues CellMedium::values() const {
  FieldValues all;
  for (int field = 0; field < equations_->count(); ++field)
    all.push_back(select(is_void(field), 0, read(equations_->value(field))));
  return all;
}

Value CellMedium::material() const {
  VaryingAxes varies{};
  for (const Material& one : equations_->physics(0).materials) {
    for (int axis = 0; axis < equations_->grid().dimensions; ++axis)
      varies[axis] = varies[axis] || one.shape_differs_along(axis);
  }
  const auto fill = [](const Medium& medium, const Box& box) {
    const MaterialMap map = medium.shapes().map(box);
    return HostField(box, [&](const Index3& cell) { return map[cell]; });
  };
  return read(
      equations_->arrays().array("material", varies, ArrayCatalogue::OfCells{0, fill}, Precision::float32));
}

Value CellMedium::is_void(int field) const {
  return is_among(field, [&](MaterialNumber number) { return equations_->physics(field).is_void(number); });
}

Value CellMedium::volume() const {
  if (equations_->grid().has_equal_cells()) return 1;
  return read(equations_->of_medium(0, "volume", {}, [](const Medium& medium, const Box& box) {
    HostField volumes = HostField::filled(box, 1);
    CellMeasure::volume(medium.setup().grid, box).scale(volumes);
    return volumes;
  }));
}

Value CellMedium::linear_capacity(int field) const {
  const Physics& physics = equations_->stand_in(field).physics;
  if (physics.materials.empty()) return steady_property(field, Property::heat_capacity) * volume();
  using enum Property;
  return read(equations_->of_medium(
      field, "capacity", {heat_capacity, conductivity_x, conductivity_y, conductivity_z},
      [](const Medium& medium, const Box& box) { return MediumPiece(medium, box).amounts().capacity; }));
}

Value CellMedium::property(int field, Property property, const FieldValues& values, Checks checks) const {
  const ExpressionSite own = site(values);
  const auto of_input = [&](const FieldInput& input, const Value& applies) {
    const Lowering lowering(*input.expression(), own);
    Value value = property == Property::source
                      ? lowering.on_line(EquationSet::step_time(), equations_->rule_for_sources())
                      : lowering.at(EquationSet::coefficient_time());
    checked(value, checks, input.key, applies);
    if (property == Property::source || property == Property::decay) return value;
    const bool is_capacity = property == Property::heat_capacity;
    return required_within(
        value, {.lowest = is_capacity ? std::numeric_limits<double>::min() : 0, .highest = math::infinity()},
        checks, input.key, is_capacity ? "it is not above zero" : "it is negative", applies);
  };
  return by_material(field, property, of_input, [&] { return steady_property(field, property); });
}

Value CellMedium::by_material(int field, Property property,
                              const std::function<Value(const FieldInput&, const Value&)>& of_input,
                              const std::function<Value()>& otherwise) const {
  const Physics& physics = equations_->physics(field);
  std::vector<const FieldInput*> changing;
  bool has_steady = false;
  for (const MaterialNumber number : physics.material_numbers()) {
    const FieldInput* input = physics.input_of(number, property);
    const bool changes = input != nullptr && input->may_change();
    if (changes && std::ranges::count(changing, input) == 0) changing.push_back(input);
    has_steady = has_steady || (!changes && !physics.is_void(number));
  }
  Value result = has_steady ? otherwise() : 0;
  for (const FieldInput* input : changing) {
    const Value applies =
        is_among(field, [&](MaterialNumber number) { return physics.input_of(number, property) == input; });
    result = select(applies, of_input(*input, applies), result);
  }
  return result;
}

Value CellMedium::by_material(int field, const std::function<double(MaterialNumber)>& of_material) const {
  const MaterialNumber unclaimed = equations_->physics(field).unclaimed();
  Value result = constant(of_material(unclaimed));
  for (MaterialNumber number = 0; number < unclaimed; ++number) {
    if (of_material(number) != of_material(unclaimed))
      result = select(equal(material(), number), constant(of_material(number)), result);
  }
  return result;
}

ExpressionSite CellMedium::site(const FieldValues& values) const {
  const auto sample = [*this](const Expression& expression) {
    const Grid& grid = equations_->grid();
    return read(equations_->sampled(expression, "centres", [&grid](const Index3& cell) {
      return Point{grid.centre(grid.image(cell)),
                   static_cast<double>(global_index(grid.image(cell), grid.cells))};
    }));
  };
  return {sample, [values](int field) { return values[field]; }, equations_->grid().dimensions};
}

/// It tests for the wanted materials or for the others, whichever are fewer.
Value CellMedium::is_among(int field, const std::function<bool(MaterialNumber)>& is_wanted) const {
  const std::vector<MaterialNumber> numbers = equations_->physics(field).material_numbers();
  const bool usual = 2 * std::ranges::count_if(numbers, is_wanted) > std::ssize(numbers);
  Value result = usual ? 1 : 0;
  for (const MaterialNumber number : numbers) {
    if (is_wanted(number) != usual) result = select(equal(material(), number), usual ? 0 : 1, result);
  }
  return result;
}

Value CellMedium::steady_property(int field, Property property) const {
  const Physics& physics = equations_->stand_in(field).physics;
  if ((property == Property::source || property == Property::decay) && physics.lacks(property)) return 0;
  if (const std::optional<double> value = physics.constant(property))
    return *value == 0 || (*value == 1 && property == Property::heat_capacity) ? *value : constant(*value);
  return read(equations_->of_medium(
      field, fmt::format("property {}", static_cast<int>(property)), {property},
      [property](const Medium& medium, const Box& box) { return medium.sample(property, box); }));
}

Value required_within(const Value& value, const Range& range, Checks checks, const std::string& key,
                      const std::string& problem, const Value& applies) {
  const Value is_not_high = std::isinf(range.highest) ? 1 : at_most(value, range.highest);
  const Value is_valid = select(is_not_high, at_most(range.lowest, value), 0);
  if (checks != nullptr) checks->push_back({key, problem, select(is_valid, 0, applies)});
  return select(is_valid, value, math::not_a_number());
}

Value checked(const Value& value, Checks checks, const std::string& key, const Value& applies) {
  if (checks != nullptr)
    checks->push_back({key, "it is not finite; a function may be outside its domain",
                       select(is_finite(value), 0, applies)});
  return value;
}

}  // namespace halocline
