#include "solver/equations/field_arrays.hpp"

namespace halocline {

using formula::Output;

FieldArrays keep_field_arrays(EquationSystem& system, const std::string& name) {
  FieldArrays arrays;
  for (const Scalar& field : system.setup().fields)
    arrays.push_back(system.store().keep(
        system.equations().arrays().array(name + " of " + field.name, all_axes, ArrayCatalogue::Kept{})));
  return arrays;
}

ArraysOperand::ArraysOperand(EquationSystem& system, const std::string& name) : store_(system.store()) {
  for (int field = 0; field < system.equations().count(); ++field)
    arrays_.push_back(system.equations().lent(name, field, Precision::float64));
}

void ArraysOperand::lend(const FieldArrays& arrays) const {
  for (std::size_t field = 0; field < arrays_.size(); ++field) store_.lend(arrays_[field], arrays[field]);
}

std::vector<Output> for_each_field(
    EquationSet& equations, const std::function<std::vector<Output>(const CellBalance&, int)>& of_field) {
  std::vector<Output> outputs;
  for (int field = 0; field < equations.count(); ++field)
    std::ranges::copy(of_field(CellBalance(equations, field), field), std::back_inserter(outputs));
  return outputs;
}

FieldAlgebra::FieldAlgebra(EquationSystem& system)
    : system_(system), first_(system, "first"), second_(system, "second"), target_(system, "target") {
  const auto prepare = [&](const auto& of_field) {
    return system.store().prepare(for_each_field(system.equations(), of_field));
  };
  const auto stored = [&](const Value& value, int field) {
    return std::vector{Output::stored(value, target_[field])};
  };
  add_ = prepare([&](const CellBalance& /*cell*/, int field) {
    return stored(
        fma(StageInputs::other(0), load(first_[field]), StageInputs::other(1) * load(second_[field])), field);
  });
  take_ = prepare([&](const CellBalance& cell, int field) {
    return stored(select(cell.enthalpy().is_active(), cell.conserved(), 0), field);
  });
  make_state_ = prepare(
      [&](const CellBalance& cell, int field) { return state_outputs(cell, field, load(first_[field])); });
  rates_ =
      prepare([&](const CellBalance& cell, int field) { return stored(cell.rate_of(cell.gain()), field); });
  sizes_ = prepare([&](const CellBalance& cell, int field) {
    return std::vector{Output::maximised(
        select(cell.enthalpy().is_active(),
               abs(load(first_[field])) / cell.enthalpy().sensible_slope(cell.value()), 0))};
  });
}

void FieldAlgebra::add(const FieldArrays& target, const Term& first, const Term& second) {
  target_.lend(target);
  first_.lend(first.arrays);
  second_.lend(second.arrays);
  system_.stepper().run(*add_, {.others = {first.factor, second.factor}});
}

void FieldAlgebra::take_from(const State& state, const FieldArrays& target) {
  target_.lend(target);
  system_.stepper().use(state);
  system_.stepper().run(*take_);
}

State FieldAlgebra::state_with(const FieldArrays& conserved, const State& near) {
  State state = system_.stepper().borrow();
  first_.lend(conserved);
  system_.stepper().use(near, &state);
  system_.stepper().run(*make_state_);
  return state;
}

void FieldAlgebra::find_rates(const State& state, const StageInputs& inputs, const FieldArrays& target) {
  target_.lend(target);
  system_.stepper().look_at(state, inputs);
  system_.stepper().run(*rates_, inputs);
}

std::vector<double> FieldAlgebra::sizes_of(const FieldArrays& changes, const State& state) {
  first_.lend(changes);
  system_.stepper().use(state);
  return system_.stepper().run(*sizes_);
}

}  // namespace halocline
