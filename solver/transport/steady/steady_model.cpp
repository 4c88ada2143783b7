#include "solver/transport/steady/steady_model.hpp"

#include <fmt/format.h>

#include <numeric>

#include "physics/medium_piece.hpp"
#include "physics/pieces.hpp"
#include "solver/fields/error_norms.hpp"
#include "solver/transport/balance.hpp"
#include "solver/transport/implicit_surface_inflows.hpp"
#include "solver/transport/rounding_warning.hpp"
#include "solver/transport/steady/existence.hpp"

namespace halocline {
namespace {

using Weight = Conduction::Weight;

/// A run can stop only between batches, but each fresh start costs iterations. Most solves end within the
/// first.
Index batch_iterations(Index iterations_so_far) { return iterations_so_far < 40 ? 20 : 60; }

}  // namespace

SteadyModel::SteadyModel(const SteadyPlan& plan, Subdomain& subdomain)
    : ScalarModel(plan, subdomain, subdomain.layout().stored(subdomain.communicator().rank(), 1)),
      plan_(plan),
      conduction_(subdomain, medium_, plan.medium(), walls_, ConductionForm::plain),
      sample_(Specimen::of(setup_)) {
  require_steady_state(subdomain, setup_, conduction_);
  subdomain.communicator().together([&] {
    if (subdomain.precision() == Precision::float32)
      rounded_.emplace(subdomain.backend(), subdomain.owned(), Precision::float32);
    if (solver().has_closed_regions() && amounts_may_drift(setup_))
      before_.emplace(subdomain.backend(), subdomain.owned(), Precision::float64);
  });
}

void SteadyModel::update_extras(const Clock& /*now*/) {
  extras_.value().update(u(), 0, [&] { return surface_inflows(); });
}

void SteadyModel::initialise() {
  fill_initial(u());
  const Range& walls = plan_.medium().wall_values;
  const double offset =
      setup_.gives_initial || walls.empty() ? 0 : std::midpoint(walls.lowest, walls.highest);
  conduction_.solver().assign(u(), {{u()}, {.factor = offset}});
  progress_ = {};
  range_ = walls;
  // Without a load the solution may be zero, which gives the error no scale.
  conduction_.load()(solver().scratch());
  if (subdomain_.statistics(solver().scratch()).magnitude() > 0) return;
  const FieldStatistics start = subdomain_.statistics(u());
  range_.merge({start.min(), start.max()});
}

Attributes SteadyModel::save() const {
  return {{{"is_converged", std::int64_t{progress_.state == SolveProgress::State::converged ? 1 : 0}},
           {"iterations", progress_.iterations},
           {"least_eigenvalue", progress_.least_eigenvalue},
           {"first_residual", progress_.first_residual},
           {"residual", progress_.residual},
           {"effective_conductivity", effective_conductivity_}}};
}

void SteadyModel::restore(const Attributes& saved) {
  using enum SolveProgress::State;
  progress_ = {.state = saved.get<std::int64_t>("is_converged") != 0 ? converged : unfinished,
               .iterations = saved.get<std::int64_t>("iterations"),
               .least_eigenvalue = saved.get<double>("least_eigenvalue"),
               .first_residual = saved.get<double>("first_residual"),
               .residual = saved.get<double>("residual")};
  effective_conductivity_ = saved.get<double>("effective_conductivity");
}

StepsTaken SteadyModel::advance(const Clock& from, const Schedule& /*schedule*/, Index /*most_steps*/) {
  EllipticSolver& solver = conduction_.solver();
  take_state();
  if (before_) solver.assign(before_->view(), {{solver.solution()}});
  const SolveAccuracy accuracy{
      .tolerance = setup_.tolerance, .range = range_, .residual_reduction = setup_.tolerance};
  const Index iterations_before = progress_.iterations;
  progress_ = solver.solve(
      conduction_.load(), accuracy,
      std::min(batch_iterations(iterations_before), most_steady_iterations - iterations_before), progress_);
  if (progress_.state != SolveProgress::State::unfinished || progress_.iterations == most_steady_iterations)
    require_convergence(progress_, "the steady solve");
  if (before_) restore_amounts();
  if (sample_ && progress_.state == SolveProgress::State::converged)
    effective_conductivity_ = sample_->effective_conductivity(subdomain_, walls_, solver.solution());
  if (rounded_) solver.assign(u(), {{solver.solution()}});

  // Even a batch that only confirms the solution counts as a step.
  const Index steps = std::max<Index>(progress_.iterations - iterations_before, 1);
  const Clock arrival = Clock{.step = from.step + steps}.anchored_here();
  return {.batch = {.steps = steps, .arrival = arrival}, .stages = steps};
}

std::optional<StopReason> SteadyModel::reason_to_stop(const Clock& /*now*/,
                                                      const StateStatistics& /*state*/) {
  return progress_.state == SolveProgress::State::converged ? std::optional(StopReason::steady)
                                                            : std::nullopt;
}

std::vector<double> SteadyModel::diagnostics(const Clock& /*now*/, const StateStatistics& state) {
  const FieldStatistics& own = state.front();
  FieldView scratch = solver().scratch();
  scratch.precision = subdomain_.precision();
  std::vector values{own.min(), own.max(), summaries_.mean(u(), own, scratch)};
  const auto append = [&](const std::vector<double>& more) {
    values.insert(values.end(), more.begin(), more.end());
  };
  if (setup_.exact) {
    const ErrorNorms errors =
        error_norms(subdomain_, u(), *setup_.exact, 0, plan_.materials().relative_volume());
    append({errors.l2, errors.max});
  }
  if (!balance_columns(setup_).empty()) {
    append(volume_columns());
    append(boundary_columns(subdomain_, medium_, walls_, u(), 0, surface_inflows()));
  }
  append(summaries_.measure(u(), scratch));
  append(probes_.read(u(), 0));
  return values;
}

Findings SteadyModel::conclude(const Clock& /*now*/, StopReason /*reason*/) {
  Findings findings{.lines = {{"residual", fmt::format("{:.3g} of the first", progress_.residual)}},
                    .summary = {{{"iterations", progress_.iterations}, {"residual", progress_.residual}}}};
  if (setup_.exact)
    report_errors(error_norms(subdomain_, u(), *setup_.exact, 0, plan_.materials().relative_volume()),
                  findings);
  if (sample_) sample_->report(effective_conductivity_, subdomain_, medium_, solver().scratch(), findings);
  const FieldStatistics own = subdomain_.statistics(u());
  Range range = range_;
  range.merge({own.min(), own.max()});
  const double rounding = ulp_of(own.magnitude(), subdomain_.precision()) / 2;
  if (rounded_ && own.min() < own.max() && rounding > setup_.tolerance * range.scale()) {
    findings.warnings.push_back(fmt::format(
        "time.tolerance: single precision rounds the result by {:.2g} of its range, which is more than the "
        "tolerance; use double precision, or subtract a constant offset from the field",
        rounding / range.scale()));
  }
  return findings;
}

/// One iteration on a copy loads the kernels and sets up the connections.
void SteadyModel::warm_up() {
  EllipticSolver& solver = conduction_.solver();
  const Field saved = subdomain_.communicator().together(
      [&] { return Field(subdomain_.backend(), subdomain_.owned(), subdomain_.precision()); });
  subdomain_.backend().fields().copy_box({u(), saved.view(), subdomain_.owned()});
  take_state();
  solver.solve(conduction_.load(), {}, 1);
  subdomain_.backend().fields().copy_box({saved.view(), u(), subdomain_.owned()});
  subdomain_.backend().wait();
}

void SteadyModel::take_state() {
  if (rounded_) conduction_.solver().assign(solver().solution(), {{u()}});
}

void SteadyModel::restore_amounts() {
  EllipticSolver& solver = conduction_.solver();
  solver.assign_amounts(solver.scratch(), {{before_.value().view()}, {solver.solution(), -1}});
  solver.assign_amounts(solver.scratch(), {{solver.scratch(), 1, Weight::capacity}});
  solver.add_closed_means(solver.solution(), 1);
}

std::vector<double> SteadyModel::volume_columns() {
  EllipticSolver& solver = conduction_.solver();
  const FieldView scratch = solver.scratch();
  const double volume = setup_.grid.mean_cell_volume();
  solver.assign_amounts(scratch, {{u(), 1, Weight::capacity}});
  std::vector values{volume * subdomain_.total(scratch)};
  if (conduction_.source().exists()) values.push_back(volume * subdomain_.total(conduction_.source()));
  if (setup_.physics.lacks(Property::decay)) return values;
  subdomain_.fill(scratch, [&](const FieldView& slab) {
    fill_by_pieces(slab, [&](const Box& piece) { return cell_totals(medium_, Property::decay, piece); });
  });
  take_state();
  subdomain_.backend().fields().combine(scratch, {Combination::Kind::product}, scratch, solver.solution(),
                                        subdomain_.owned());
  values.push_back(0 - volume * subdomain_.total(scratch));  // Unlike a negation, this gives no -0.
  return values;
}

SurfaceInflows SteadyModel::surface_inflows() {
  return implicit_surface_inflows(subdomain_, walls_, conduction_, u(), 0);
}

}  // namespace halocline
