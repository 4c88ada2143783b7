#include "physics/equations/cell_programs.hpp"

#include "kernels/fields/void_value.hpp"

namespace halocline {
namespace {

using formula::Output;

StatePart part_of(EquationSet& equations, StatePart::Kind kind, int field) {
  constexpr std::array names{"value", "enthalpy", "increment"};
  const std::string name = names.at(static_cast<int>(kind));
  return {kind, field, equations.lent(name, field), equations.lent("next " + name, field)};
}

Output continuing(const StatePart& part, const Value& value) {
  return Output::continuing(part.source, value, part.target);
}

}  // namespace

std::vector<StatePart> state_parts(EquationSet& equations, bool has_increments) {
  using enum StatePart::Kind;
  std::vector<StatePart> parts;
  for (const StatePart::Kind kind : {value, enthalpy, increment}) {
    for (int field = 0; field < equations.count(); ++field) {
      if (kind == value || (kind == enthalpy ? equations.has_enthalpy(field) : has_increments))
        parts.push_back(part_of(equations, kind, field));
    }
  }
  return parts;
}

std::vector<Output> state_outputs(const CellBalance& cell, int field, const Value& conserved, Checks checks) {
  EquationSet& equations = cell.medium().equations();
  const Value is_active = cell.enthalpy().is_active();
  const Value value =
      select(is_active, cell.enthalpy().value_of(conserved, cell.value(), checks), cell.value());
  std::vector outputs{continuing(part_of(equations, StatePart::Kind::value, field), value)};
  if (equations.has_enthalpy(field))
    outputs.push_back(continuing(part_of(equations, StatePart::Kind::enthalpy, field),
                                 select(is_active, conserved, cell.conserved())));
  return outputs;
}

/// The first stage of a step reads no increment, since that may hold anything.
std::vector<Output> stage_outputs(EquationSet& equations, bool has_increments, bool has_walls,
                                  Checks checks) {
  const Value keep = StageInputs::of(&StageInputs::keep);
  const Value gain = StageInputs::of(&StageInputs::gain);
  std::vector<Output> outputs;
  for (int field = 0; field < equations.count(); ++field) {
    const CellBalance cell(equations, field, has_walls, checks);
    const Value rate = cell.rate_of(cell.gain());
    Value next = fma(gain, rate, cell.conserved());
    if (has_increments) {
      const StatePart part = part_of(equations, StatePart::Kind::increment, field);
      const Value before = select(keep, load(part.source), 0);
      const Value increment = fma(gain, rate, keep * before);
      next = cell.conserved() + fma(-StageInputs::of(&StageInputs::pull), before, increment);
      outputs.push_back(continuing(part, increment));
    }
    std::ranges::copy(state_outputs(cell, field, next, checks), std::back_inserter(outputs));
  }
  const std::vector<StatePart> parts = state_parts(equations, has_increments);
  std::ranges::sort(outputs, {}, [&](const Output& output) {
    return std::ranges::find(parts, output.target.number,
                             [](const StatePart& part) { return part.target.number; });
  });
  return outputs;
}

std::vector<Output> enthalpy_outputs(EquationSet& equations) {
  std::vector<Output> outputs;
  for (int field = 0; field < equations.count(); ++field) {
    if (!equations.has_enthalpy(field)) continue;
    const CellBalance cell(equations, field);
    outputs.push_back(Output::stored(
        select(cell.medium().is_void(field), void_value<double>, cell.enthalpy().of_value(cell.value())),
        equations.conserved(field)));
  }
  return outputs;
}

Value first_failure(const std::vector<DataCheck>& checks) {
  Value number;
  for (auto check = checks.rbegin(); check != checks.rend(); ++check)
    number = select(check->fails, static_cast<double>(checks.rend() - check), number);
  return number;
}

}  // namespace halocline
