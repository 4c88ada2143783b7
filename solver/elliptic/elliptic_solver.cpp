#include "solver/elliptic/elliptic_solver.hpp"

#include <utility>

#include "core/tiling.hpp"
#include "kernels/gpu.hpp"

namespace halocline {

using namespace elliptic;

/// One run of conjugate gradients, from a fresh residual.
class EllipticSolver::Iterations {
 public:
  enum class End { met, limit, needs_fresh_residual, needs_v_cycle, indefinite, not_finite };

  Iterations(EllipticSolver& solver, StoppingRule& rule, SolveProgress& progress)
      : solver_(solver),
        workspace_(solver.workspace_),
        finest_(solver.finest_),
        rule_(rule),
        progress_(progress) {}

  /// It stops once the solve has taken `last_iteration` in all.
  End run(Index last_iteration) {
    if (!narrow_residual()) return End::not_finite;
    for (;; ++count_, ++progress_.iterations) {
      const double last_alignment = alignment_;
      if (!precondition()) return End::not_finite;
      if (rule_.is_met(state_, progress_)) return End::met;
      if (progress_.iterations >= last_iteration) return End::limit;
      if (alignment_ <= 0) return End::needs_v_cycle;
      // By now, round-off may have given a closed region a load that no iteration can remove.
      if (state_.correction < 1e-11 * first_.correction || state_.residual < 1e-13 * first_.residual)
        return End::needs_fresh_residual;
      const auto kept_share = static_cast<float>(count_ == 0 ? 0 : alignment_ / last_alignment);
      const double energy = redirect(kept_share);
      if (!std::isfinite(energy)) return End::not_finite;
      if (energy == 0 && count_ > 0) return End::needs_fresh_residual;
      if (energy <= 0) return End::indefinite;
      lanczos_.add_step(alignment_ * solver_.multigrid_->unit() / energy, kept_share);
      const double last_eigenvalue = std::exchange(eigenvalue_, lanczos_.value());
      if (follows_round_off(last_eigenvalue)) return End::needs_fresh_residual;
      progress_.least_eigenvalue = std::min(progress_.least_eigenvalue, eigenvalue_);
      descend(alignment_ / scale_ / energy);
    }
  }

  Index count() const { return count_; }

 private:
  /// The room that a sum's guessed bound leaves for its terms to grow.
  static constexpr double headroom = 16;

  /// A weak link magnifies the round-off in the load of a region that is closed, or nearly so, into a
  /// constant. Steps along that grow without limit, and show first as an eigenvalue that collapses.
  bool follows_round_off(double last_eigenvalue) const {
    const bool has_come_far = alignment_ < 1e-14 * first_alignment_;
    return count_ > 0 &&
           (eigenvalue_ < 1e-9 || (has_come_far && eigenvalue_ < std::min(0.02, last_eigenvalue / 2)));
  }

  bool narrow_residual() {
    double* const residual = solver_.residual_.data();
    const double greatest = workspace_.greatest_magnitude(solver_.owned_, residual);
    if (!std::isfinite(greatest)) return false;
    scale_ = 1 / unit_for(std::max(greatest, std::numeric_limits<double>::min()));
    workspace_.backend.copy_bytes(solver_.scale_.data(), &scale_, sizeof scale_);
    update_load([&]<class Exact>(const Cells& cells, const Exact& form) {
      return Narrowing<Exact>{cells, form, scale_, residual, finest_.load.data()};
    });
    return true;
  }

  /// Runs an operation that changes the preconditioner's load. The halos travel while it takes the interior.
  template <class Make>
  void update_load(const Make& make) {
    const auto update = [&](const Box& box) {
      solver_.run([&](const auto& form) { return make(finest_.cells_of(box), form); });
    };
    const Box interior = finest_.shape.interior();
    const FieldView load = finest_.view_of(finest_.load.data());
    for (const Box& box : subtract(finest_.shape.owned(), interior)) update(box);
    workspace_.exchanges.send(finest_.load_exchange, load);
    update(interior);
    workspace_.exchanges.receive(finest_.load_exchange, load);
  }

  bool precondition() {
    solver_.cycle_.run();
    const Measurement alignment = std::visit(
        [&]<class Exact>(const Exact& form) -> Measurement {
          return Alignment<Exact>{solver_.owned_, form, finest_.load.data(), finest_.result.data()};
        },
        solver_.form_);
    const Tally tally = workspace_.measure(alignment, alignment_bound_, square_bound_);
    if (!tally.is_finite()) return false;
    alignment_bound_ = headroom * tally.first.greatest();
    square_bound_ = headroom * tally.second.greatest();
    alignment_ = tally.first.total();
    state_.correction = tally.watched.value() / scale_ / solver_.multigrid_->unit();
    state_.residual = std::sqrt(tally.second.total()) / scale_;
    state_.is_fresh = count_ == 0;
    if (state_.is_fresh) {
      first_ = state_;
      first_alignment_ = alignment_;
    }
    if (state_.is_fresh || state_.correction > 0.1 * state_.solution.width() || count_ == 1)
      measure_solution();
    return true;
  }

  void measure_solution() {
    const FieldStatistics statistics = solver_.subdomain_.statistics(solver_.solution());
    state_.solution = {statistics.min(), statistics.max()};
  }

  /// Returns the new direction's energy.
  double redirect(float kept_share) {
    float* const direction = solver_.direction_.data();
    workspace_.kernels->run(Redirection{finest_.cells_of(finest_.shape.with_ghosts(1)), kept_share,
                                        finest_.result.data(), direction});
    const Measurement energy = std::visit(
        [&]<class Exact>(const Exact& form) -> Measurement {
          return Energy<Exact>{solver_.owned_, form, solver_.shift_, direction};
        },
        solver_.form_);
    const Tally tally = workspace_.measure(energy, alignment_bound_ * solver_.multigrid_->unit());
    return tally.is_finite() ? tally.first.total() : std::numeric_limits<double>::infinity();
  }

  void descend(double length) {
    update_load([&]<class Exact>(const Cells& cells, const Exact& form) {
      return Descent<Exact>{cells,
                            form,
                            solver_.shift_,
                            length,
                            scale_,
                            solver_.direction_.data(),
                            solver_.solution_.data(),
                            solver_.residual_.data(),
                            finest_.load.data()};
    });
  }

  EllipticSolver& solver_;
  Workspace& workspace_;
  const GridLevel& finest_;
  StoppingRule& rule_;
  SolveProgress& progress_;

  Index count_ = 0;
  double scale_ = 1;      ///< The preconditioner's load is the residual times this.
  double alignment_ = 0;  ///< The product of that load and its correction.
  double first_alignment_ = 0;
  double alignment_bound_ = 0x1p16;
  double square_bound_ = headroom;
  IterationState first_;
  IterationState state_;
  LeastEigenvalue lanczos_;
  double eigenvalue_ = 1;  ///< The least so far.
};

EllipticSolver::EllipticSolver(const Subdomain& subdomain, const EllipticOperator& equations,
                               const HaloOptions& halos)
    : subdomain_(subdomain),
      workspace_(subdomain.backend(), subdomain.communicator()),
      finest_(GridLevel::finest(workspace_, subdomain, equations, halos)),
      owned_(finest_.cells_of(finest_.shape.owned())),
      ghost_exchange_(workspace_.exchanges.add(finest_.shape.routes_of_ghosts(1), Precision::float64)),
      cycle_(*workspace_.kernels) {
  subdomain.communicator().together([&] {
    solution_ = workspace_.zeros<double>(finest_.layout);
    residual_ = workspace_.zeros<double>(finest_.layout);
    direction_ = workspace_.zeros<float>(finest_.layout);
    scale_ = DeviceArray<double>(workspace_.backend, 1);
  });
  const ExactResidual residual{scratch(), scale_.data(), ghost_exchange_};
  multigrid_ =
      std::visit([&](const auto& terms) { return Multigrid::of(workspace_, finest_, residual, terms); },
                 equations.terms);
  form_ = multigrid_->exact_form();
  workspace_.exchanges.open(halos);
  multigrid_->set_shift(shift_);
}

double EllipticSolver::bytes(const HaloLayout& layout, int rank, Variety variety, const Widths& widths) {
  constexpr double vectors = 2 * sizeof(double) + 4 * sizeof(float);
  constexpr double table_entry = sizeof(ExactStencil) + sizeof(SmoothingStencil);
  constexpr double spare_bytes_per_cell = 5;
  constexpr double graph_cell_bytes = 140;
  const double coarse_cell = variety == Variety::separable ? 3 * sizeof(float) : graph_cell_bytes;
  const double per_cell = vectors + spare_bytes_per_cell + coarse_cell * coarse_share(widths) +
                          (variety == Variety::all_cells_differ ? table_entry : 0);
  const Box stored = layout.stored(rank, LevelShape::ghost_width);
  const Index ghosts = stored.volume() - layout.owned(rank).volume();
  constexpr double message_bytes_per_ghost = 24;
  return per_cell * static_cast<double>(stored.volume()) +
         message_bytes_per_ghost * static_cast<double>(ghosts);
}

double EllipticSolver::host_bytes(const HaloLayout& layout, int rank, Variety variety, const Widths& widths) {
  if (variety == Variety::separable) return 0;
  constexpr double entry_and_slot = 5;
  constexpr double table_entry = sizeof(CellTerms) + sizeof(ExactStencil);
  constexpr double coarse_cell = 220;  // Its node and links, as a graph and in the device's form.
  const double per_cell = entry_and_slot + coarse_cell * coarse_share(widths) +
                          (variety == Variety::all_cells_differ ? table_entry : 0);
  return per_cell * static_cast<double>(layout.stored(rank, LevelShape::ghost_width).volume());
}

void EllipticSolver::set_shift(double shift) {
  if (shift == shift_) return;
  shift_ = shift;
  multigrid_->set_shift(shift);
  cycle_kind_.reset();
}

SolveProgress EllipticSolver::solve(const Load& load, const SolveAccuracy& accuracy, Index most_iterations,
                                    SolveProgress so_far) {
  using End = Iterations::End;
  using State = SolveProgress::State;
  const ProfilerRange range("solve");
  const Index last_iteration = so_far.iterations + most_iterations;
  StoppingRule rule(accuracy, multigrid_->assumed_least_eigenvalue());
  choose_cycle(CycleKind::w_cycle);
  if (multigrid_->may_have_weak_regions()) balance(load, RegionRule::weak_balance);
  for (so_far.state = State::unfinished; so_far.state == State::unfinished;) {
    find_residual(load);
    // The round-off that a large mean leaves may be as large as the rest, and would make the iterations
    // diverge.
    for (int pass = 0; pass < 2 && has_closed_regions(); ++pass)
      multigrid_->update_regions({RegionRule::closed_mean, residual_.data(), -1, true});
    Iterations iterations(*this, rule, so_far);
    const End end = iterations.run(last_iteration);
    const bool is_stuck =
        end == End::needs_v_cycle && cycle_kind_ == CycleKind::v_cycle && iterations.count() == 0;
    if (end == End::not_finite || is_stuck) so_far.state = State::not_finite;
    if (end == End::indefinite) so_far.state = State::indefinite;
    if (end == End::needs_v_cycle) choose_cycle(CycleKind::v_cycle);
    if (so_far.state == State::unfinished && iterations.count() > 0) balance(load, RegionRule::balance);
    if (end == End::met && (iterations.count() == 0 || !accuracy.is_confirmed))
      so_far.state = State::converged;
    if (end == End::limit) break;
  }
  return so_far;
}

EllipticSolver::SparseField EllipticSolver::make_sparse(
    const std::vector<std::pair<Index3, double>>& values) const {
  std::vector<SparseAddition::Entry> entries;
  entries.reserve(values.size());
  for (const auto& [cell, value] : values) entries.push_back({solution().offset(cell), value});
  SparseField field;
  if (!entries.empty())
    field.entries_ = DeviceArray<SparseAddition::Entry>::copy_of(workspace_.backend, entries);
  return field;
}

void EllipticSolver::add(const FieldView& target, const SparseField& values) const {
  workspace_.kernels->run(SparseAddition{Cells::row_of(static_cast<int>(values.entries_.size())),
                                         values.entries_.data(), static_cast<double*>(target.data)});
}

void EllipticSolver::add_closed_means(const FieldView& target, double factor) {
  if (has_closed_regions())
    multigrid_->update_regions({RegionRule::closed_mean, static_cast<double*>(target.data), factor});
}

void EllipticSolver::find_uncancelled_shares(const FieldView& field) {
  const auto find_means = [&] {
    assign(solution(), {});
    add_closed_means(solution(), 1);
  };
  assign(scratch(), {{field}});
  find_means();
  assign(scratch(), {{.field = field, .in_magnitude = true}});
  assign(field, {{solution()}});
  find_means();
  workspace_.backend.fields().combine(field, {Combination::Kind::quotient}, field, solution(),
                                      finest_.shape.owned());
}

void EllipticSolver::sum(const FieldView& target, std::initializer_list<Term> terms, bool keeps_voids) {
  run([&]<class Exact>(const Exact& form) {
    Summation<Exact> summation{owned_, form, finest_.shape.stored().lower, target, {}, 0, keeps_voids};
    for (const Term& term : terms) summation.terms.at(summation.count++) = term;
    return summation;
  });
}

void EllipticSolver::subtract_left_side(bool with_fluxes) {
  run([&]<class Exact>(const Exact& form) {
    return Subtraction<Exact>{owned_, form, shift_, with_fluxes, solution_.data(), residual_.data()};
  });
}

/// Adds the constant to each region that makes its residual sum to zero.
void EllipticSolver::balance(const Load& load, RegionRule rule) {
  load(scratch());
  subtract_left_side(false);
  multigrid_->update_regions({rule, solution_.data()});
}

void EllipticSolver::find_residual(const Load& load) {
  workspace_.exchanges.send(ghost_exchange_, solution());
  load(scratch());
  workspace_.exchanges.receive(ghost_exchange_, solution());
  subtract_left_side(true);
}

void EllipticSolver::choose_cycle(CycleKind kind) {
  if (cycle_kind_ == kind) return;
  cycle_kind_ = kind;
  workspace_.backend.wait();  // The old cycle's lists may still be in use.
  cycle_ = multigrid_->make_cycle(kind);
}

}  // namespace halocline
