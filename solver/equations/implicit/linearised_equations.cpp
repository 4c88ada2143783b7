#include "solver/equations/implicit/linearised_equations.hpp"

#include "physics/conduction_terms.hpp"
#include "physics/equations/linear_terms.hpp"
#include "solver/elliptic/cell_merging.hpp"
#include "solver/equations/implicit/reaction_coupling.hpp"
#include "solver/fields/ghosts_on_host.hpp"

namespace halocline {
namespace {

using formula::Output;

constexpr std::array kept_inputs{
    std::pair{"linearised_time", &StageInputs::middle}, std::pair{"linearised_step", &StageInputs::length},
    std::pair{"linearised_shift", &StageInputs::gain},
    std::pair{"linearised_data_offset", &StageInputs::data_offset},
    std::pair{"linearised_coefficient_offset", &StageInputs::coefficient_offset}};

constexpr double most_change_of_shift = 1e8;

/// Multigrid works in single precision, in units of its greatest term. It would overflow if the shift dwarfed
/// all terms, so those that are negligible beside the shift are set to zero.
std::array<Value, LinearTerms::count> without_negligible(const LinearTerms& terms) {
  const Value least = StageInputs::of(&StageInputs::gain) * terms.capacity * (1e-8 / most_change_of_shift);
  std::array<Value, LinearTerms::count> all = terms.all();
  for (Value& term : std::span(all).first(all.size() - 1)) term = select(less(term, least), 0, term);
  return all;
}

/// The factor by which the larger exceeds the other.
Value disparity(const Value& first, const Value& second) {
  return select(equal(first, second), 1, max(first / second, second / first));
}

/// From the arrays of LinearTerms::all, which wrap around an axis that has no ghost cells.
TermsOfCells terms_from(const Grid& grid, const std::vector<HostField>& arrays) {
  const auto at = [&](std::size_t number, Index3 cell) {
    const Box& held = arrays[number].box();
    for (int axis = 0; axis < axis_count; ++axis) {
      if (!grid.walled[axis] && (cell[axis] < held.lower[axis] || cell[axis] >= held.upper[axis]))
        cell[axis] = wrap(cell[axis], grid.cells[axis]);
    }
    return held.contains(cell) ? arrays[number][cell] : 0;
  };
  return {[at](const Box& box, std::span<CellTerms> terms) {
    box.for_each_cell([&](const Index3& cell) {
      CellTerms& own = terms[box.offset_of(cell)];
      for (int axis = 0; axis < axis_count; ++axis) {
        own.lower[axis] = at(axis, cell);
        own.upper[axis] = at(axis, shifted(cell, axis, 1));
        own.boundary[axis] = at(axis_count + axis, cell);
      }
      own.sink = at(2 * std::size_t{axis_count}, cell);
      own.capacity = at(2 * axis_count + 1, cell);
    });
  }};
}

}  // namespace

LinearisedEquations::LinearisedEquations(EquationSystem& system)
    : system_(system),
      origin_(system.stepper().borrow()),
      operand_(system, "response"),
      capacities_(keep_field_arrays(system, built_capacity_name)),
      conductances_(keep_field_arrays(system, "built conductance")),
      sinks_(keep_field_arrays(system, built_sink_name)) {
  const auto prepare = [&](const auto& of_field) {
    return system.store().prepare(for_each_field(system.equations(), of_field));
  };
  const ArraysOperand capacity(system, built_capacity_name);
  const ArraysOperand conductance(system, "built conductance");
  const ArraysOperand sink(system, built_sink_name);
  capacity.lend(capacities_);
  conductance.lend(conductances_);
  sink.lend(sinks_);
  remember_ = prepare([&](const CellBalance& cell, int field) {
    const LinearTerms terms(cell);
    return std::vector{Output::stored(terms.capacity, capacity[field]),
                       Output::stored(terms.conductance, conductance[field]),
                       Output::stored(terms.whole_sink(), sink[field])};
  });
  drift_ = prepare([&](const CellBalance& cell, int field) {
    const LinearTerms terms(cell);
    const Value held = StageInputs::of(&StageInputs::gain) * terms.capacity + terms.whole_sink();
    const Value held_before = StageInputs::of(&StageInputs::gain) * load(capacity[field]) + load(sink[field]);
    return std::vector{Output::maximised(
        max(max(disparity(held, held_before), disparity(terms.capacity, load(capacity[field]))),
            disparity(held + terms.conductance, held_before + load(conductance[field]))))};
  });
  weigh_ = prepare([&](const CellBalance& cell, int field) {
    return std::vector{Output::stored(
        StageInputs::other(0) * cell.enthalpy().weight() * load(operand_[field]), operand_[field])};
  });
  to_conserved_ = prepare([&](const CellBalance& cell, int field) {
    const Value slope =
        system.equations().has_enthalpy(field) ? load(capacity[field]) / cell.enthalpy().weight() : 1;
    return std::vector{Output::stored(slope * load(operand_[field]), operand_[field])};
  });
}

OptionalMemory LinearisedEquations::memory(const Case& setup, const HaloLayout& layout, int rank) {
  constexpr double bytes_of_terms = sizeof(double) * LinearTerms::count;
  const elliptic::Widths widths = elliptic::sample_widths(setup.grid);
  constexpr auto variety = EllipticSolver::Variety::all_cells_differ;
  const std::size_t solvers = setup.fields.size() > 1 ? 2 * setup.fields.size() : 1;
  return {static_cast<double>(solvers) * EllipticSolver::bytes(layout, rank, variety, widths),
          EllipticSolver::host_bytes(layout, rank, variety, widths) +
              bytes_of_terms * static_cast<double>(layout.owned(rank).volume())};
}

void LinearisedEquations::reset() {
  system_.stepper().copy(system_.state(), origin_);
  inputs_ = {};
  is_built_ = false;
}

void LinearisedEquations::save(Attributes& saved) const {
  for (const auto& [name, member] : kept_inputs) saved.entries.push_back({name, inputs_.*member});
}

void LinearisedEquations::restore(const Attributes& saved) {
  for (const auto& [name, member] : kept_inputs) inputs_.*member = saved.get<double>(name);
  is_built_ = false;
}

LinearisedEquations::Bookmark LinearisedEquations::bookmark() {
  Bookmark bookmark{system_.stepper().borrow(), inputs_};
  system_.stepper().copy(origin_, bookmark.origin);
  return bookmark;
}

void LinearisedEquations::return_to(const Bookmark& bookmark) {
  system_.stepper().copy(bookmark.origin, origin_);
  inputs_ = bookmark.inputs;
  is_built_ = false;
}

/// After a restart it first restores the terms of the saved origin, so that it decides as an uninterrupted
/// run would.
bool LinearisedEquations::follow(const State& state, const StageInputs& inputs, double shift) {
  constexpr double most_disparity = 1.5;
  if (!is_built_) {
    system_.stepper().look_at(origin_, inputs_);
    system_.stepper().run(*remember_, inputs_);
  }
  StageInputs with_shift = inputs;
  with_shift.gain = shift;
  system_.stepper().look_at(state, inputs);
  const bool has_drifted = std::max(shift / inputs_.gain, inputs_.gain / shift) > most_change_of_shift ||
                           std::ranges::max(system_.stepper().run(*drift_, with_shift)) > most_disparity;
  if (has_drifted) {
    system_.stepper().copy(state, origin_);
    for (const auto& [name, member] : kept_inputs) inputs_.*member = with_shift.*member;
  }
  if (has_drifted || !is_built_) build();
  return has_drifted;
}

std::optional<Index> LinearisedEquations::respond(const FieldArrays& arrays, double shift,
                                                  double error_reduction, Terms terms) {
  if (solvers_.at(terms).empty()) {
    system_.stepper().look_at(origin_, inputs_);
    build_solvers(terms);
  }
  constexpr Index most_iterations = 300;
  Index cycles = 0;
  for (std::size_t field = 0; field < arrays.size(); ++field) {
    EllipticSolver& solver = solvers_.at(terms)[field];
    solver.set_shift(shift);
    solver.assign(solver.solution(), {});
    const SolveProgress progress = solver.solve(
        [&](const FieldView& load) { solver.assign(load, {{arrays[field]}}); },
        {.tolerance = 1, .error_reduction = error_reduction, .is_confirmed = false}, most_iterations);
    if (progress.state != SolveProgress::State::converged) return {};
    solver.assign(arrays[field], {{solver.solution()}});
    cycles += progress.iterations + 1;
  }
  operand_.lend(arrays);
  system_.stepper().run(*to_conserved_);
  return cycles;
}

void LinearisedEquations::weigh(const FieldArrays& arrays, double factor) {
  operand_.lend(arrays);
  system_.stepper().run(*weigh_, {.others = {factor}});
}

double LinearisedEquations::seconds_waited_for_halos() {
  double seconds = seconds_waited_before_;
  for (std::deque<EllipticSolver>& solvers : solvers_) {
    for (EllipticSolver& solver : solvers) seconds += solver.seconds_waited_for_halos();
  }
  return seconds;
}

void LinearisedEquations::build() {
  system_.stepper().look_at(origin_, inputs_);
  system_.stepper().run(*remember_, inputs_);
  seconds_waited_before_ = seconds_waited_for_halos();
  for (std::deque<EllipticSolver>& solvers : solvers_) solvers.clear();
  build_solvers(with_reactions);
  is_built_ = true;
}

void LinearisedEquations::build_solvers(Terms terms) {
  for (int field = 0; field < system_.equations().count(); ++field) add_solver(field, terms);
}

void LinearisedEquations::add_solver(int field, Terms terms) {
  if (EquationSet& equations = system_.equations(); std::ssize(terms_.at(terms)) == field) {
    const LinearTerms formulas = terms == of_mixtures ? LinearTerms::of_mixture(equations, field)
                                                      : LinearTerms(CellBalance(equations, field));
    terms_.at(terms).push_back(
        system_.store().prepare({equations.one_into_scratch(without_negligible(formulas))}));
  }
  const Grid& grid = system_.subdomain().grid();
  std::vector<HostField> arrays;
  StageInputs inputs = inputs_;
  for (int term = 0; term < LinearTerms::count; ++term) {
    const bool lacks_axis = term % axis_count >= grid.dimensions || !grid.varies_along(term % axis_count);
    const bool is_absent = term < 2 * axis_count && lacks_axis;
    inputs.choice = term;
    if (!is_absent) system_.stepper().run(*terms_.at(terms)[field], inputs);
    arrays.push_back(is_absent ? HostField()
                               : download_with_ghosts(system_.subdomain(),
                                                      system_.store().view(system_.equations().scratch()),
                                                      elliptic::LevelShape::ghost_width + 1));
  }
  solvers_.at(terms).emplace_back(
      system_.subdomain(), EllipticOperator{scaled_widths(system_.medium(field)), terms_from(grid, arrays)},
      system_.setup().compute.halo_options());
}

}  // namespace halocline
