#include "solver/transport/steady/existence.hpp"

#include <fmt/format.h>

namespace halocline {
namespace {

/// Inputs that cancel to within this share count as balanced. Data in single precision do no better.
constexpr double balanced_share = 1e-7;

CellCount cells_beyond(Subdomain& subdomain, const FieldView& field, double limit) {
  CellCount cells;
  for (const Box& slab : subdomain.transfer().slabs_of(subdomain.owned())) {
    const HostField values = subdomain.download(field, slab);
    slab.for_each_cell([&](const Index3& cell) {
      if (std::abs(values[cell]) > limit) cells.merge({1, cell});
    });
  }
  return subdomain.communicator().merge(cells);
}

void require_balanced_inputs(Subdomain& subdomain, const Case& setup, Conduction& conduction) {
  EllipticSolver& solver = conduction.solver();
  const Field shares = subdomain.communicator().together(
      [&] { return Field(subdomain.backend(), subdomain.owned(), Precision::float64); });
  const FieldView share = shares.view();
  conduction.load()(solver.scratch());
  solver.assign(share, {{solver.scratch()}});
  solver.find_uncancelled_shares(share);
  const double greatest = subdomain.statistics(share).magnitude();
  if (greatest <= balanced_share) return;
  const CellCount cells = cells_beyond(subdomain, share, balanced_share);
  const bool is_everywhere = cells.count == setup.grid.cell_count();
  throw SharedError(setup.keys.error(
      "time.scheme",
      fmt::format("there is no steady state: sources and fluxes act on {}, and {}; give a wall a value or a "
                  "transfer{}, or use implicit with an end",
                  is_everywhere
                      ? "a domain that no value, transfer or decay holds"
                      : describe(cells, setup.grid) + " that no path joins to a value, a transfer or a decay",
                  greatest > 0.999 ? "nothing cancels them"
                                   : fmt::format("{:.2g}% of them do not cancel", 100 * greatest),
                  is_everywhere ? "" : ", keep the source out of closed pockets")));
}

}  // namespace

bool has_inputs(const Physics& physics) {
  const auto gives_flux = [](const WallPart& part) {
    return part.kind != WallKind::value && part.kind != WallKind::transfer && part.datum.constant() != 0;
  };
  return !physics.lacks(Property::source) || std::ranges::any_of(physics.boundaries(), [&](const Wall* wall) {
    return std::ranges::any_of(wall->parts, gives_flux);
  });
}

void require_steady_state(Subdomain& subdomain, const Case& setup, Conduction& conduction) {
  if (conduction.lets_a_field_grow()) {
    throw SharedError(
        setup.keys.error("time.scheme",
                         "there is no steady state: a negative decay makes the field grow faster than "
                         "the walls can take it away; use implicit with an end"));
  }
  if (conduction.solver().has_closed_regions() && has_inputs(setup.physics))
    require_balanced_inputs(subdomain, setup, conduction);
}

}  // namespace halocline
