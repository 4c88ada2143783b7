#include "solver/equations/implicit/reaction_coupling.hpp"

#include "physics/equations/linear_terms.hpp"

namespace halocline {
namespace {

using formula::Output;
using Matrix = std::vector<std::vector<Value>>;

/// Gauss's elimination. No pivot may be far below what its cell holds, which only matters where the fields
/// grow.
std::vector<Value> solution_of(Matrix matrix, std::vector<Value> sides, const std::vector<Value>& held) {
  const std::size_t count = sides.size();
  std::vector<Value> inverses;
  for (std::size_t pivot = 0; pivot < count; ++pivot) {
    inverses.push_back(select(less(0, held[pivot]), 1 / max(matrix[pivot][pivot], held[pivot] * 0.125), 0));
    for (std::size_t row = pivot + 1; row < count; ++row) {
      const Value factor = -(matrix[row][pivot] * inverses[pivot]);
      for (std::size_t column = pivot + 1; column < count; ++column)
        matrix[row][column] = fma(factor, matrix[pivot][column], matrix[row][column]);
      sides[row] = fma(factor, sides[pivot], sides[row]);
    }
  }
  for (std::size_t row = count; row-- > 0;) {
    for (std::size_t column = row + 1; column < count; ++column)
      sides[row] = fma(-matrix[row][column], sides[column], sides[row]);
    sides[row] = sides[row] * inverses[row];
  }
  return sides;
}

Matrix losses_of(EquationSet& equations) {
  Matrix losses(equations.count());
  for (int field = 0; field < equations.count(); ++field) {
    for (int other = 0; other < equations.count(); ++other)
      losses[field].push_back(loss_of(equations, field, other));
  }
  return losses;
}

bool is_diagonal(const Matrix& matrix) {
  for (std::size_t row = 0; row < matrix.size(); ++row) {
    for (std::size_t column = 0; column < matrix.size(); ++column) {
      if (row != column && matrix[row][column].literal() != 0) return false;
    }
  }
  return true;
}

/// The outputs that share out, in each cell, what a response leaves unbalanced. The first output is the
/// stiffness: the greatest ratio of a field's own loss to the term of the shift.
std::vector<Output> shared_rests(EquationSystem& system, Matrix losses, const ArraysOperand& response,
                                 const ArraysOperand& rest) {
  const ArraysOperand capacity(system, built_capacity_name);
  const ArraysOperand sink(system, built_sink_name);
  std::vector<Value> changes;  // Of the values.
  std::vector<Value> unbalanced;
  std::vector<Value> held;
  Value stiffness;
  for (int field = 0; field < std::ssize(losses); ++field) {
    const CellBalance cell(system.equations(), field);
    changes.push_back(ratio_or_zero(cell.enthalpy().weight(), load(capacity[field])) * load(response[field]));
    unbalanced.push_back((load(sink[field]) - LinearTerms(cell).on_boundary()) * changes.back());
    held.push_back(StageInputs::of(&StageInputs::gain) * load(capacity[field]));
    stiffness = max(stiffness, ratio_or_zero(losses[field][field], held.back()));
  }
  for (std::size_t field = 0; field < losses.size(); ++field) {
    for (std::size_t other = 0; other < losses.size(); ++other)
      unbalanced[field] = fma(-losses[field][other], changes[other], unbalanced[field]);
    losses[field][field] = losses[field][field] + held[field];
  }
  std::vector outputs{Output::maximised(stiffness)};
  for (int field = 0; const Value& change : solution_of(losses, unbalanced, held)) {
    outputs.push_back(Output::stored(held[field] * change, rest[field]));
    ++field;
  }
  return outputs;
}

}  // namespace

ReactionCoupling::ReactionCoupling(EquationSystem& system, FieldAlgebra& algebra,
                                   LinearisedEquations& linearised)
    : system_(system), algebra_(algebra), linearised_(linearised), response_(system, "coupled response") {
  const Matrix losses = losses_of(system.equations());
  if (is_diagonal(losses)) return;
  const ArraysOperand rest(system, "coupled rest");
  rest_ = keep_field_arrays(system, "coupled rest");
  rest.lend(rest_);
  find_rest_ = system.store().prepare(shared_rests(system, losses, response_, rest));
}

ReactionCoupling::Outcome ReactionCoupling::complete(const FieldArrays& response, const State& state,
                                                     const StageInputs& inputs, double shift,
                                                     double error_reduction) {
  constexpr double least_stiffness = 2;
  if (!find_rest_) return {};
  StageInputs with_shift = inputs;
  with_shift.gain = shift;
  response_.lend(response);
  system_.stepper().look_at(state, inputs);
  if (system_.stepper().run(*find_rest_, with_shift).front() < least_stiffness) return {};
  const std::optional<Index> cycles =
      linearised_.respond(rest_, shift, error_reduction, LinearisedEquations::of_mixtures);
  if (cycles) algebra_.add(response, {response}, {rest_});
  return {true, cycles};
}

}  // namespace halocline
