#include "physics/flow_projection.hpp"

#include <atomic>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/fields/field.hpp"
#include "physics/flow_survey.hpp"
#include "physics/medium_statistics.hpp"
#include "physics/pieces.hpp"
#include "solver/elliptic/elliptic_solver.hpp"
#include "solver/fields/ghosts_on_host.hpp"

namespace halocline {
namespace {

class DiversionFinder {
 public:
  DiversionFinder(const Materials& materials, const Communicator& communicator, const HaloLayout& layout)
      : medium_(communicator.together([&] { return Medium(materials); })),
        setup_(medium_.setup()),
        bodies_(medium_),
        subdomain_(*backend_, communicator, setup_.grid, layout, Precision::float64) {}

  FlowProjection project() {
    if (!has_bodies()) return {};
    survey();
    if (!survey_.is_wrong_at_bodies(setup_.grid)) return {};
    const Field load = fill_load();
    EllipticSolver solver(subdomain_, equations(), {.shared_memory = false});
    std::optional<HostField> dead_ends;
    if (solver.has_closed_regions() && !keeps_divergence()) dead_ends = seal_dead_ends(solver, load.view());
    const SolveProgress progress =
        solver.solve([&](const FieldView& target) { solver.assign_amounts(target, {{load.view()}}); }, {},
                     most_steady_iterations);
    require_convergence(progress, "the flow around the bodies");
    if (runs_into_bodies(solver, load.view()))
      warn(
          "the flow runs into a body, and was turned around it as a fluid without viscosity would be; give a "
          "flow that goes around it");
    // The load's voids, which are the bodies, pass to the potential.
    solver.assign(solver.solution(), {{solver.solution()}, {load.view(), 0}});
    return {std::make_shared<const FlowDiversion>(setup_, with_ghosts(solver.solution()),
                                                  std::move(dead_ends), survey_.least_flow()),
            !keeps_divergence(), warnings_};
  }

 private:
  const Communicator& communicator() const { return subdomain_.communicator(); }

  bool has_bodies() const {
    std::atomic<bool> is_found = false;
    communicator().together([&] {
      for_each_piece(subdomain_.owned(), [&](const Box& piece) {
        if (!is_found && std::ranges::max(bodies_.with_slivers(bodies_.in(piece)).values()) > 0)
          is_found = true;
      });
    });
    return communicator().any(is_found);
  }

  void survey() {
    communicator().together([&] {
      for_each_piece(subdomain_.owned(), [&](const Box& piece) {
        const FlowSurvey own = FlowPiece(medium_, bodies_, piece).survey();
#pragma omp critical(flow_survey)
        survey_.merge(own);
      });
    });
    survey_ = communicator().merge(survey_);
  }

  /// A flow that clearly converges or spreads away from the bodies is meant to, and goes on doing so there.
  bool keeps_divergence() const {
    return is_clear_divergence(survey_.divergence_elsewhere, survey_.deformation_elsewhere,
                               survey_.greatest_flow, setup_.grid);
  }

  Field make_field() const {
    return communicator().together([&] { return Field(*backend_, subdomain_.owned(), Precision::float64); });
  }

  /// Sets each cell to `value(piece, cell)`.
  template <class Value>
  void fill(const FieldView& field, const Value& value) const {
    communicator().together([&] {
      for_each_piece(subdomain_.owned(), [&](const Box& box) {
        const FlowPiece piece(medium_, bodies_, box);
        box.for_each_cell([&](const Index3& cell) { *field.at<double>(cell) = value(piece, cell); });
      });
    });
  }

  Field fill_load() const {
    Field load = make_field();
    fill(load.view(), [&, keeps = keeps_divergence()](const FlowPiece& piece, const Index3& cell) {
      if (piece.is_body(cell)) return void_value<double>;
      return keeps && !piece.is_near_body(cell) ? 0 : piece.net_inflow(cell);
    });
    return load;
  }

  /// A region without an outlet whose walls pass the flow only one way is a dead end. This takes that flow
  /// out of the load, and flags the cells if there are any.
  std::optional<HostField> seal_dead_ends(EllipticSolver& solver, const FieldView& load) {
    const Field inflows = make_field();
    const Field shares = make_field();
    fill(inflows.view(), [&](const FlowPiece& piece, const Index3& cell) {
      return piece.inflow_through_walls(cell, survey_.least_flow());
    });
    solver.assign(shares.view(), {{inflows.view()}});
    solver.find_uncancelled_shares(shares.view());
    solver.assign(solver.solution(), {});
    CellCount sealed;
    CellCount unbalanced;
    subdomain_.owned().for_each_cell([&](const Index3& cell) {
      double& share = *shares.view().at<double>(cell);
      const bool is_dead_end = std::abs(share) > 1 - 1e-6;
      if (std::abs(share) > 1e-3) (is_dead_end ? sealed : unbalanced).merge({1, cell});
      if (is_dead_end) *load.at<double>(cell) -= *inflows.view().at<double>(cell);
      share = is_dead_end ? 1 : 0;
    });
    sealed = communicator().merge(sealed);
    unbalanced = communicator().merge(unbalanced);
    if (unbalanced.count > 0) {
      warn("the flows into and out of " + describe(unbalanced, setup_.grid) +
           " differ, and an outlet with a total_flux cannot adapt; the amount piles up or thins out there");
    }
    if (sealed.count == 0) return {};
    warn("no path leads through " + describe(sealed, setup_.grid) +
         " from an inlet to an outlet, so no flow enters there");
    return with_ghosts(shares.view());
  }

  EllipticOperator equations() const {
    EllipticOperator result;
    result.terms = TermsOfCells{[this](const Box& box, std::span<CellTerms> terms) {
      FlowPiece(medium_, bodies_, box).fill_terms(terms, survey_.least_flow());
    }};
    for (int axis = 0; axis < axis_count; ++axis) {
      for (Index cell = 0; cell < setup_.grid.cells[axis]; ++cell)
        result.widths[axis].push_back(setup_.grid.width(axis, cell));
    }
    return result;
  }

  HostField with_ghosts(const FieldView& field) {
    return download_with_ghosts(subdomain_, field, FlowDiversion::ghost_width);
  }

  /// What a staircase holds back finds its way within a cell or two, so the potential is about the load times
  /// the square of a cell's width. What runs into a body must go around all of it.
  bool runs_into_bodies(EllipticSolver& solver, const FieldView& load) const {
    constexpr double most_cells_of_detour = 1.5;
    double widest = 0;
    for (int axis = 0; axis < setup_.grid.dimensions; ++axis)
      widest = std::max(widest, setup_.grid.varies_along(axis) ? setup_.grid.spacing(axis) : 0);
    const auto product_with = [&](const FieldView& other) {
      solver.assign_amounts(solver.scratch(), {{load}});
      backend_->fields().combine(solver.scratch(), {Combination::Kind::product}, solver.scratch(), other,
                                 subdomain_.owned());
      return subdomain_.total(solver.scratch());
    };
    return product_with(solver.solution()) > most_cells_of_detour * widest * widest * product_with(load);
  }

  void warn(const std::string& text) { warnings_.push_back(setup_.physics.flow_key() + ": " + text); }

  std::unique_ptr<Backend> backend_ = make_cpu_backend();
  Medium medium_;
  const Case& setup_;
  Bodies bodies_;
  Subdomain subdomain_;
  FlowSurvey survey_;
  std::vector<std::string> warnings_;
};

}  // namespace

FlowProjection project_flow(const Materials& materials, const Communicator& communicator,
                            const HaloLayout& layout) {
  if (!Bodies::may_matter(materials.shapes().setup())) return {};
  return DiversionFinder(materials, communicator, layout).project();
}

}  // namespace halocline
