#include "physics/flow_projection.hpp"

#include <fmt/format.h>

#include <atomic>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/fields/field.hpp"
#include "physics/flow_survey.hpp"
#include "physics/medium_statistics.hpp"
#include "physics/pieces.hpp"
#include "solver/elliptic/elliptic_solver.hpp"

namespace halocline {
namespace {

class Projector {
 public:
  Projector(const Materials& materials, const Communicator& communicator, const HaloLayout& layout)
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
    std::vector<std::string> warnings = stop_dead_ends(solver, load.view());
    const SolveProgress progress =
        solver.solve([&](const FieldView& target) { solver.assign_amounts(target, {{load.view()}}); }, {},
                     most_steady_iterations);
    require_convergence(progress, "the flow around the bodies");
    if (runs_into_bodies(solver, load.view())) {
      warnings.push_back(key() +
                         ": the flow runs into a body, and was turned around it as a fluid without viscosity "
                         "would be; give a flow that goes around it");
    }
    // The load's voids, which are the bodies, pass to the potential.
    solver.assign(solver.solution(), {{solver.solution()}, {load.view(), 0}});
    return {
        std::make_shared<const FlowDiversion>(setup_, with_ghosts(solver.solution()), survey_.least_flow()),
        !keeps_divergence(), std::move(warnings)};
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

  /// For each cell of a region without an outlet, the share of the flow through the region's walls that does
  /// not cancel. It is zero elsewhere. It overwrites the solver's fields.
  Field find_imbalances(EllipticSolver& solver) const {
    Field shares = make_field();
    fill(shares.view(), [&](const FlowPiece& piece, const Index3& cell) {
      return piece.inflow_through_walls(cell, survey_.least_flow());
    });
    solver.find_uncancelled_shares(shares.view());
    return shares;
  }

  /// A region that the flow enters and cannot leave becomes a body. Returns the warnings.
  std::vector<std::string> stop_dead_ends(EllipticSolver& solver, const FieldView& load) const {
    if (!solver.has_closed_regions() || keeps_divergence()) return {};
    const Field imbalances = find_imbalances(solver);
    solver.assign(solver.solution(), {});
    CellCount stopped;
    CellCount unbalanced;
    subdomain_.owned().for_each_cell([&](const Index3& cell) {
      const double share = std::abs(*imbalances.view().at<double>(cell));
      if (share > 1 - 1e-6) {
        stopped.merge({1, cell});
        *load.at<double>(cell) = void_value<double>;
      } else if (share > 1e-3) {
        unbalanced.merge({1, cell});
      }
    });
    std::vector<std::string> warnings;
    const auto warn = [&](const CellCount& own, std::string_view text) {
      if (const CellCount all = communicator().merge(own); all.count > 0)
        warnings.push_back(key() + ": " + fmt::format(fmt::runtime(text), describe(all, setup_.grid)));
    };
    warn(stopped, "no path leads through {} from an inlet to an outlet, so the fluid there is at rest");
    warn(unbalanced,
         "the flows into and out of {} differ, and an outlet with a total_flux cannot adapt; the amount "
         "piles up or thins out there");
    return warnings;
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

  HostField with_ghosts(const FieldView& potential) const {
    const HaloLayout& layout = subdomain_.layout();
    std::vector<Box> held;
    std::vector<Box> wanted;
    for (int rank = 0; rank < communicator().size(); ++rank) {
      held.push_back(layout.owned(rank));
      wanted.push_back(
          within_walls(setup_.grid, held.back().grown(layout.margin(FlowDiversion::ghost_width))));
    }
    HostField result(wanted[communicator().rank()]);
    cpu::copy({potential, result.view(), subdomain_.owned()});
    BoxExchanges exchanges(*backend_, communicator());
    const BoxExchanges::Number number =
        exchanges.add(route_boxes(setup_.grid, communicator().rank(), held, wanted), Precision::float64);
    exchanges.open({.shared_memory = false});
    exchanges.exchange(number, result.view());
    return result;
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

  std::string key() const {
    return setup_.physics.stream_function ? "physics.stream_function" : "physics.velocity";
  }

  std::unique_ptr<Backend> backend_ = make_cpu_backend();
  Medium medium_;
  const Case& setup_;
  Bodies bodies_;
  Subdomain subdomain_;
  FlowSurvey survey_;
};

}  // namespace

FlowProjection project_flow(const Materials& materials, const Communicator& communicator,
                            const HaloLayout& layout) {
  if (!Bodies::may_matter(materials.shapes().setup())) return {};
  return Projector(materials, communicator, layout).project();
}

}  // namespace halocline
