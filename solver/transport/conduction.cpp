#include "solver/transport/conduction.hpp"

#include "core/stopwatch.hpp"
#include "physics/medium_piece.hpp"
#include "physics/pieces.hpp"

namespace halocline {
namespace {

EllipticSolver::Variety variety_of(const Case& setup, ConductionForm form) {
  using enum EllipticSolver::Variety;
  if (is_separable(setup, form)) return separable;
  const Physics& physics = setup.physics;
  bool are_alike = setup.grid.has_equal_cells() && form == ConductionForm::plain;
  for (const MaterialNumber number : physics.material_numbers()) {
    for (const Property property : all_properties) {
      const FieldInput* input = physics.input_of(number, property);
      are_alike = are_alike && (property == Property::source || input == nullptr || input->constant());
    }
  }
  return are_alike ? few_kinds_of_cell : all_cells_differ;
}

}  // namespace

Conduction::Conduction(Subdomain& subdomain, const Medium& medium, const MediumStatistics& statistics,
                       Walls& walls, ConductionForm form)
    : subdomain_(subdomain),
      medium_(medium),
      statistics_(statistics),
      walls_(walls),
      form_(form),
      closures_(walls.closures(0)) {
  const Stopwatch stopwatch;
  build(TimeSteps::instant(0));
  subdomain.backend().wait();
  seconds_of_first_build_ = stopwatch.seconds() - solver().seconds_to_open_halos();
  if (form == ConductionForm::with_mixing) return;
  list_faces();
  if (!medium.setup().physics.lacks(Property::source)) fill_source();
  if (!walls.change()) constant_inflows_ = wall_inflows(0);
}

double Conduction::bytes(const Case& setup, const HaloLayout& layout, int rank, ConductionForm form) {
  const bool has_source = form == ConductionForm::plain && !setup.physics.lacks(Property::source);
  return EllipticSolver::bytes(layout, rank, variety_of(setup, form), elliptic::sample_widths(setup.grid)) +
         (has_source ? Field::bytes(layout.owned(rank), Precision::float64) : 0);
}

double Conduction::host_bytes(const Case& setup, const HaloLayout& layout, int rank, ConductionForm form) {
  return EllipticSolver::host_bytes(layout, rank, variety_of(setup, form),
                                    elliptic::sample_widths(setup.grid));
}

void Conduction::use_walls(const TimeSteps& step) {
  if (!walls_.change()) return;
  std::vector<BoundaryPatch::Closures> closures = closures_;
  bool have_other_weights = false;
  walls_.for_each_changing([&](std::size_t number) {
    closures[number] = walls_.patch(number).closures(step);
    have_other_weights =
        have_other_weights || !std::ranges::equal(closures[number], closures_[number], {},
                                                  &WallClosure<double>::weight, &WallClosure<double>::weight);
  });
  closures_ = std::move(closures);
  if (subdomain_.communicator().any(have_other_weights)) build(step);
}

EllipticSolver::Load Conduction::load(double wall_offset, const Term& further) {
  return [this, further, inflows = constant_inflows_ ? constant_inflows_ : wall_inflows(wall_offset)](
             const FieldView& target) {
    if (source_ && further.field.exists()) {
      solver().assign_amounts(target, {{source()}, further});
    } else if (source_ || further.field.exists()) {
      solver().assign_amounts(target, {source_ ? Term{source()} : further});
    } else {
      solver().assign_amounts(target, {});
    }
    solver().add(target, *inflows);
  };
}

FieldView Conduction::find_gains(const FieldView& u, double time, const FieldView& further_rates) {
  use_walls(TimeSteps::instant(time));
  solver().set_shift(0);
  solver().assign(solver().solution(), {{u}});
  solver().find_residual(load(0, {further_rates, 1, Weight::capacity}));
  return solver().scratch();
}

void Conduction::add_rates(const FieldView& u, double time, const FieldView& rates, bool adds) {
  const Term own{find_gains(u, time), 1, Weight::inverse_capacity};
  if (adds) return solver().assign(rates, {{rates}, own});
  solver().assign(rates, {own});
}

bool Conduction::lets_a_field_grow() {
  if (statistics_.decay.lowest >= 0) return false;
  if (lets_a_field_grow_) return *lets_a_field_grow_;
  solver().set_shift(0);
  lets_a_field_grow_ = growth_cancels_a_sink() || !has_positive_response();
  return *lets_a_field_grow_;
}

/// Whether a negative decay exactly cancels the sinks in some region. The solver then takes the region for
/// closed. A field can still grow there, if it is higher in the cells that gain than in those that lose.
bool Conduction::growth_cancels_a_sink() {
  EllipticSolver& own = solver();
  if (!own.has_closed_regions()) return false;
  own.assign(own.solution(), {{.factor = 1}});
  own.find_residual([&](const FieldView& target) { own.assign(target, {}); });
  own.assign(own.scratch(), {{.field = own.scratch(), .in_magnitude = true}});
  own.assign(own.solution(), {});
  own.add_closed_means(own.solution(), 1);
  return subdomain_.statistics(own.solution()).magnitude() > 0;
}

/// If every field fades, a positive source gives a positive steady state. Otherwise it gives none, or a
/// negative one.
bool Conduction::has_positive_response() {
  EllipticSolver& own = solver();
  own.assign(own.solution(), {});
  const SolveProgress progress =
      own.solve([&](const FieldView& target) { own.assign_amounts(target, {{.weight = Weight::capacity}}); },
                {.tolerance = 1e-8}, most_steady_iterations);
  // A closed region has no steady state for this source either, but nothing grows there. Its load is removed.
  const FieldStatistics response = subdomain_.statistics(own.solution());
  return progress.state == SolveProgress::State::converged && response.min() >= -1e-6 * response.max();
}

void Conduction::build(const TimeSteps& step) {
  if (solver_) seconds_waited_before_ += solver_->seconds_waited_for_halos();
  solver_.emplace(subdomain_, conduction_operator(medium_, statistics_, step, form_),
                  medium_.setup().compute.halo_options());
  lets_a_field_grow_.reset();
}

void Conduction::list_faces() {
  const Box owned = subdomain_.owned();
  std::size_t number = 0;
  const auto add_patch = [&](const auto& patch) {
    const bool brings_nothing = std::ranges::all_of(
        patch.wall().parts, [](const WallPart& part) { return part.datum.constant() == 0; });
    if (!brings_nothing)
      visit_faces(subdomain_.grid(), patch, owned, [&](const BoundaryFace& face) {
        faces_.push_back({face, number});
      });
    ++number;
  };
  for (const WallPatch& patch : walls_.sides()) add_patch(patch);
  for (const SurfacePatch& patch : walls_.surfaces()) add_patch(patch);
  std::ranges::sort(faces_, {}, [&](const OwnFace& own) {
    return std::tuple(owned.offset_of(own.face.cell), own.face.axis, own.face.side, own.patch);
  });
}

void Conduction::fill_source() {
  subdomain_.communicator().together(
      [&] { source_.emplace(subdomain_.backend(), subdomain_.owned(), Precision::float64); });
  subdomain_.fill(source(), [&](const FieldView& slab) {
    fill_by_pieces(slab, [&](const Box& piece) { return cell_totals(medium_, Property::source, piece); });
  });
}

std::shared_ptr<const EllipticSolver::SparseField> Conduction::wall_inflows(double wall_offset) const {
  std::vector<std::pair<Index3, double>> inflows;
  for (const auto& [face, patch] : faces_) {
    if (inflows.empty() || inflows.back().first != face.cell) inflows.emplace_back(face.cell, 0);
    inflows.back().second += face.conductance * closures_[patch][face.slot].after(wall_offset).jump(0);
  }
  return std::make_shared<const EllipticSolver::SparseField>(solver().make_sparse(inflows));
}

}  // namespace halocline
