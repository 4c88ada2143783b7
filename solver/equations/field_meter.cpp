#include "solver/equations/field_meter.hpp"

#include <set>

#include "kernels/fields/cell_reader.hpp"
#include "mpi/exact_sum.hpp"
#include "physics/equations/boundary_programs.hpp"
#include "physics/pieces.hpp"
#include "solver/transport/balance.hpp"
#include "solver/transport/surface_shares.hpp"

namespace halocline {
namespace {

std::vector<std::string> balance_columns_of(const EquationSet& equations, int field) {
  const Case& setup = equations.setup();
  std::vector<std::string> columns = balance_columns(setup.with_only(setup.fields[field]));
  if (columns.empty() && (setup.names_its_fields || equations.has_enthalpy(field)))
    columns.emplace_back("balance.stored");
  return columns;
}

/// The closure that gives this rise from a cell's value to the face, and this share of its conductance.
WallClosure<double> closure_with(double inside, double rise, double share) {
  if (!(share > 0)) return {.datum = 2 * rise};
  return {.kind = WallKind::transfer, .weight = 2 * share, .datum = inside + rise / share};
}

}  // namespace

std::vector<std::string> columns_of_field(const EquationSet& equations, int field) {
  const Case& setup = equations.setup();
  const Scalar& own = setup.fields[field];
  std::vector<std::string> columns{"min", "max", "mean"};
  if (own.exact) columns.insert(columns.end(), {"l2_error", "max_error"});
  std::ranges::copy(balance_columns_of(equations, field), std::back_inserter(columns));
  std::ranges::copy(material_columns(own.physics), std::back_inserter(columns));
  for (std::string& column : columns) column.insert(0, setup.names_its_fields ? own.name + "." : "");
  for (const Probe& probe : setup.output.probes) {
    columns.push_back(setup.names_its_fields ? probe.name + "." + own.name : probe.name);
  }
  return columns;
}

FieldMeter::FieldMeter(EquationSystem& system, int field)
    : system_(system),
      subdomain_(system.subdomain()),
      field_(field),
      walls_(subdomain_, system.medium(field), subdomain_.owned()),
      probes_(ProbeReader::on_all_ranks(subdomain_, setup().output.probes, system.medium(field), walls_)),
      lines_(
          ProbeReader::on_all_ranks(subdomain_, setup().output.line_points(), system.medium(field), walls_)),
      summaries_(subdomain_, system.medium(field).materials()) {
  if (balance_columns_of(system.equations(), field).empty()) return;
  const CellBalance cell(system.equations(), field);
  const Value stored = select(cell.enthalpy().is_active(), cell.enthalpy().weight() * cell.conserved(), 0);
  const Value taken_back = (1 - cell.measured_slowing()) * cell.gain();
  terms_ = system.store().prepare(
      {system.equations().one_into_scratch(std::array{stored, cell.source(), cell.decay(), taken_back})});
}

std::vector<double> FieldMeter::measure(const FieldStatistics& statistics, const StageInputs& inputs) {
  const State scratch = system_.stepper().borrow();
  std::vector row{statistics.min(), statistics.max(),
                  summaries_.mean(values(), statistics, scratch.front().view())};
  if (setup().fields[field_].exact) {
    const ErrorNorms norms = errors(inputs.middle);
    row.insert(row.end(), {norms.l2, norms.max});
  }
  for (const std::vector<double>& more :
       {balance(inputs), summaries_.measure(values(), scratch.front().view()), read(probes_)})
    row.insert(row.end(), more.begin(), more.end());
  return row;
}

ErrorNorms FieldMeter::errors(double time) {
  return error_norms(subdomain_, values(), setup().fields[field_].exact.value(), time,
                     system_.medium(field_).materials().relative_volume());
}

FieldView FieldMeter::find(Term term, StageInputs inputs) {
  inputs.choice = static_cast<int>(term);
  system_.stepper().run(*terms_, inputs);
  return system_.store().view(system_.equations().scratch());
}

std::vector<double> FieldMeter::balance(const StageInputs& inputs) {
  if (!terms_) return {};
  std::vector amounts{subdomain_.total(find(Term::stored, inputs))};
  if (!physics().lacks(Property::source)) amounts.push_back(subdomain_.total(find(Term::source, inputs)));
  if (!physics().lacks(Property::decay)) amounts.push_back(subdomain_.total(find(Term::decay, inputs)));
  for (const Wall& wall : physics().walls) {
    if (!setup().grid.is_the_axis(wall.axis, wall.side)) amounts.push_back(through_wall(wall));
  }
  const std::vector<double> of_surfaces = totals_of(surface_inflows(inputs), subdomain_.communicator());
  for (auto next = of_surfaces.begin(); const Material& material : physics().materials) {
    if (material.surface) amounts.push_back(material.surface->is_insulated() ? 0 : *next++);
  }
  for (double& amount : amounts) amount *= setup().grid.mean_cell_volume();
  return amounts;
}

double FieldMeter::through_wall(const Wall& wall) {
  if (!system_.equations().is_open(wall.axis, wall.side)) return 0;
  const Box layer = system_.stepper().layer_at(wall.axis, wall.side);
  const HostField inflows =
      system_.store().download(WallArrays(system_.equations(), field_, wall.axis, wall.side).inflow, layer);
  return sum_over_ranks(subdomain_.communicator(), {inflows.values().begin(), inflows.values().end()});
}

SurfaceInflows FieldMeter::surface_inflows(const StageInputs& inputs) {
  const std::size_t count = physics().open_surfaces().size();
  if (count == 0) return {};
  const SurfaceFaces& faces = system_.store().surface_faces(field_);
  const SurfaceLists lists(system_.equations(), field_);
  HostField inflows = system_.store().download_list(lists.inflow, faces.count() + 1);
  const HostField conductances = system_.store().download_list(lists.conductance, faces.count() + 1);
  std::vector<Index3> places(faces.cells().size());
  std::ranges::transform(faces.cells(), places.begin(), &SurfaceFaces::Cell::index);
  CellReader reader(subdomain_.backend(), places);
  for (auto cell = faces.cells().begin();
       const double taken_back : reader.read(find(Term::taken_back, inputs))) {
    take_back_through(
        cell->faces, taken_back, [&](Index face) { return conductances.values()[face]; },
        [&](Index face) -> double& { return inflows.values()[face]; });
    ++cell;
  }
  SurfaceInflows of_surfaces;
  for (std::size_t surface = 0; surface < count; ++surface) {
    const std::span own =
        inflows.values().subspan(faces.faces_of(surface).lower[0], faces.faces_of(surface).extent(0));
    of_surfaces.emplace_back(own.begin(), own.end());
  }
  return of_surfaces;
}

std::vector<double> FieldMeter::read(ProbeReader& probes) {
  if (probes.stencils().empty()) return {};
  const auto at_walls = closures_near(probes);
  const SurfaceFaces& faces = system_.store().surface_faces(field_);
  std::array<HostField, 2> on_surfaces;
  if (!physics().open_surfaces().empty()) {
    const SurfaceLists lists(system_.equations(), field_);
    on_surfaces = {system_.store().download_list(lists.rise, faces.count()),
                   system_.store().download_list(lists.share, faces.count())};
  }
  const auto wall_jump = [&](const WallPatch& patch, const Index3& cell, double inside) {
    const auto found = at_walls.find({patch.wall().axis, patch.wall().side, setup().grid.image(cell)});
    return found != at_walls.end() ? found->second.jump(inside) : 0;
  };
  const auto surface_closure = [&](std::size_t surface, Index slot, double inside) {
    const Index place = faces.faces_of(surface).lower[0] + slot;
    return closure_with(inside, on_surfaces[0].values()[place], on_surfaces[1].values()[place]);
  };
  return probes.read(values(), {wall_jump, surface_closure});
}

/// The closures of the wall faces near the probes. A probe in a corner may need those of another rank's
/// cells, so every rank gets all of them.
std::map<std::tuple<int, int, Index3>, WallClosure<double>> FieldMeter::closures_near(
    const ProbeReader& probes) {
  const Grid& grid = setup().grid;
  std::map<std::tuple<int, int, Index3>, WallClosure<double>> closures;
  std::vector<double> numbers;
  for (const auto& [axis, side, program] : system_.programs().walls()) {
    const Wall& wall = system_.equations().wall(field_, axis, side);
    std::set<Index3> cells;
    for (const ProbeStencil& stencil : probes.stencils()) {
      if (stencil.corners.lower[axis] < 0 || stencil.corners.upper[axis] > grid.cells[axis])
        WallPatch::layer_of(grid, wall, stencil.corners.grown(one_layer(grid)))
            .for_each_cell([&](const Index3& cell) { cells.insert(grid.image(cell)); });
    }
    if (cells.empty()) continue;
    const Box layer = system_.stepper().layer_at(axis, side);
    const WallArrays arrays(system_.equations(), field_, axis, side);
    const std::array fields{layer.empty() ? HostField() : subdomain_.download(values(), layer),
                            system_.store().download(arrays.rise, layer),
                            system_.store().download(arrays.share, layer)};
    numbers.clear();
    for (const Index3& cell : cells) {
      for (const HostField& field : fields) numbers.push_back(layer.contains(cell) ? field[cell] : 0);
    }
    subdomain_.communicator().sum_each(numbers);
    for (const double* own = numbers.data(); const Index3& cell : cells) {
      closures[{axis, side, cell}] = closure_with(own[0], own[1], own[2]);
      own += fields.size();
    }
  }
  return closures;
}

}  // namespace halocline
