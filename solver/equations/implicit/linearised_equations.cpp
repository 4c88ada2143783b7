#include "solver/equations/implicit/linearised_equations.hpp"

#include "physics/conduction_terms.hpp"
#include "solver/elliptic/cell_merging.hpp"
#include "solver/fields/ghosts_on_host.hpp"

namespace halocline {
namespace {

using formula::Output;

constexpr std::array kept_inputs{
    std::pair{"linearised_time", &StageInputs::middle}, std::pair{"linearised_step", &StageInputs::length},
    std::pair{"linearised_data_offset", &StageInputs::data_offset},
    std::pair{"linearised_coefficient_offset", &StageInputs::coefficient_offset}};

/// CellTerms, as formulas.
struct TermFormulas {
  explicit TermFormulas(const CellBalance& cell) {
    const Enthalpy& enthalpy = cell.enthalpy();
    const Value slope = enthalpy.slope(cell.value(), cell.conserved());
    const Value production = cell.source() + cell.decay();
    Value fading = -derivative(production, cell.value());
    if (!cell.conserved().is_same_as(cell.value()))
      fading = fading - derivative(production, cell.conserved()) * slope;
    capacity = select(enthalpy.is_active(), enthalpy.weight() * slope, 0);
    sink = select(is_finite(fading), max(fading, 0), 0);
    const std::vector<int> axes = cell.axes();
    for (const int axis : axes) {
      lower[axis] = cell.conductance(axis, lower_side);
      boundary[axis] = cell.wall_conductance(axis, lower_side) + cell.wall_conductance(axis, upper_side) +
                       cell.surface_conductance() * (1 / static_cast<double>(axes.size()));
      conductance = conductance + lower[axis] + cell.conductance(axis, upper_side);
    }
  }

  Value whole_sink() const { return sink + boundary[0] + boundary[1] + boundary[2]; }

  /// In the order in which the host fetches them.
  std::array<Value, 2 * axis_count + 2> all() const {
    return {lower[0], lower[1], lower[2], boundary[0], boundary[1], boundary[2], sink, capacity};
  }

  std::array<Value, axis_count> lower, boundary;
  Value sink, capacity, conductance;
};

/// The factor by which the larger exceeds the other.
Value disparity(const Value& first, const Value& second) {
  return select(equal(first, second), 1, max(first / second, second / first));
}

/// From the arrays of TermFormulas::all, which wrap around an axis that has no ghost cells.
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
      capacities_(keep_field_arrays(system, "built capacity")),
      conductances_(keep_field_arrays(system, "built conductance")),
      sinks_(keep_field_arrays(system, "built sink")),
      solvers_(system.equations().count()) {
  const auto prepare = [&](const auto& of_field) {
    return system.store().prepare(for_each_field(system.equations(), of_field));
  };
  const ArraysOperand capacity(system, "built capacity");
  const ArraysOperand conductance(system, "built conductance");
  const ArraysOperand sink(system, "built sink");
  capacity.lend(capacities_);
  conductance.lend(conductances_);
  sink.lend(sinks_);
  remember_ = prepare([&](const CellBalance& cell, int field) {
    const TermFormulas terms(cell);
    return std::vector{Output::stored(terms.capacity, capacity[field]),
                       Output::stored(terms.conductance, conductance[field]),
                       Output::stored(terms.whole_sink(), sink[field])};
  });
  drift_ = prepare([&](const CellBalance& cell, int field) {
    const TermFormulas terms(cell);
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
  for (int field = 0; field < system.equations().count(); ++field)
    terms_.push_back(system.store().prepare(
        {system.equations().one_into_scratch(TermFormulas(CellBalance(system.equations(), field)).all())}));
}

OptionalMemory LinearisedEquations::memory(const Case& setup, const HaloLayout& layout, int rank) {
  constexpr double bytes_of_terms = sizeof(double) * (2 * axis_count + 2);
  const elliptic::Widths widths = elliptic::sample_widths(setup.grid);
  constexpr auto variety = EllipticSolver::Variety::all_cells_differ;
  return {static_cast<double>(setup.fields.size()) * EllipticSolver::bytes(layout, rank, variety, widths),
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

/// After a restart it first becomes what it was, so that the same test has the same result.
bool LinearisedEquations::follow(const State& state, const StageInputs& inputs, double shift) {
  constexpr double most_disparity = 1.5;
  if (!is_built_) {
    system_.stepper().look_at(origin_, inputs_);
    system_.stepper().run(*remember_, inputs_);
  }
  StageInputs with_shift = inputs;
  with_shift.gain = shift;
  system_.stepper().look_at(state, inputs);
  const bool has_drifted = std::ranges::max(system_.stepper().run(*drift_, with_shift)) > most_disparity;
  if (has_drifted) {
    system_.stepper().copy(state, origin_);
    for (const auto& [name, member] : kept_inputs) inputs_.*member = inputs.*member;
  }
  if (has_drifted || !is_built_) build();
  return has_drifted;
}

std::optional<Index> LinearisedEquations::respond(const FieldArrays& arrays, double shift,
                                                  double error_reduction) {
  constexpr Index most_iterations = 300;
  Index cycles = 0;
  for (std::size_t field = 0; field < solvers_.size(); ++field) {
    EllipticSolver& solver = solvers_[field].value();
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

std::vector<double> LinearisedEquations::responses() const {
  std::vector<double> sizes;
  for (const auto& solver : solvers_)
    sizes.push_back(system_.subdomain().statistics(solver.value().solution()).magnitude());
  return sizes;
}

double LinearisedEquations::seconds_waited_for_halos() {
  double seconds = seconds_waited_before_;
  for (auto& solver : solvers_) seconds += solver ? solver->seconds_waited_for_halos() : 0;
  return seconds;
}

void LinearisedEquations::build() {
  system_.stepper().look_at(origin_, inputs_);
  system_.stepper().run(*remember_, inputs_);
  seconds_waited_before_ = seconds_waited_for_halos();
  for (int field = 0; field < system_.equations().count(); ++field) build(field);
  is_built_ = true;
}

void LinearisedEquations::build(int field) {
  const Grid& grid = system_.subdomain().grid();
  std::vector<HostField> arrays;
  StageInputs inputs = inputs_;
  for (int term = 0; term < 2 * axis_count + 2; ++term) {
    const bool is_absent = term < 2 * axis_count &&
                           (term % axis_count >= grid.dimensions || !grid.varies_along(term % axis_count));
    inputs.choice = term;
    if (!is_absent) system_.stepper().run(*terms_[field], inputs);
    arrays.push_back(is_absent ? HostField()
                               : download_with_ghosts(system_.subdomain(),
                                                      system_.store().view(system_.equations().scratch()),
                                                      elliptic::LevelShape::ghost_width + 1));
  }
  solvers_[field].emplace(system_.subdomain(),
                          EllipticOperator{scaled_widths(system_.medium(field)), terms_from(grid, arrays)},
                          system_.setup().compute.halo_options());
}

}  // namespace halocline
