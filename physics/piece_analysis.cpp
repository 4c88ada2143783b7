#include "physics/piece_analysis.hpp"

#include <numbers>

#include "physics/medium_piece.hpp"
#include "physics/walls/surface_patch.hpp"
#include "physics/walls/wall_patch.hpp"

namespace halocline {
namespace {

/// What a cell's faces contribute to its rates and to MediumStatistics, before the division by its heat
/// capacity. `speed` is a maximum over the faces, and the others are sums.
struct Faces {
  double diagonal = 0;
  double gershgorin = 0;
  double advection = 0;
  double outflow = 0;
  double divergence = 0;
  double deformation = 0;
  double speed = 0;
};

/// The weights of the closures at a cell's two faces along an axis, where those are on walls.
using WallWeights = std::array<std::optional<double>, side_count>;

/// A cell, and its offsets in the arrays of a piece. Those of coefficients and of properties have different
/// boxes.
struct CellPlace {
  Index3 cell;
  Index in_coefficients;
  Index in_properties;
};

class PieceAnalysis {
 public:
  PieceAnalysis(const Medium& medium, const Box& box, double stability_interval)
      : setup_(medium.setup()),
        stability_interval_(stability_interval),
        box_(box),
        coefficient_box_(with_upper_faces(setup_.grid, box)),
        piece_(medium, coefficient_box_),
        coefficients_(piece_.coefficients()),
        patches_(wall_patches(medium, box)),
        surfaces_(surface_patches(medium, box)) {
    for (const WallPatch& patch : patches_) closures_.push_back(patch.closures(0));
    sum_surface_conductances();
  }

  /// The walls are evaluated at later times too, which also refuses bad data now and not hours into the run.
  MediumStatistics statistics(const WallTimes& wall_times) const {
    MediumStatistics total;
    const MaterialMap& materials = piece_.materials();
    for (Index row = 0; row < box_.rows(); ++row) {
      const Index3 start = box_.row_start(row);
      CellPlace place{start, coefficient_box_.offset_of(start), materials.box().offset_of(start)};
      for (; place.cell[0] < box_.upper[0]; ++place.cell[0], ++place.in_coefficients, ++place.in_properties) {
        if (!setup_.physics.is_void(materials.numbers()[place.in_properties])) add_cell(place, total);
      }
    }
    for (std::size_t number = 0; number < patches_.size(); ++number) {
      const WallPatch& patch = patches_[number];
      add_wall(patch, closures_[number], total);
      for (const double time : wall_times.at(&patch.wall())) add_wall(patch, patch.closures(time), total);
    }
    for (const SurfacePatch& patch : surfaces_) {
      add_surface(patch, patch.closures(0), total);
      for (const double time : wall_times.at(&patch.wall())) add_surface(patch, patch.closures(time), total);
    }
    note_contacts(total);
    return total;
  }

 private:
  /// If a wall's weights change in time, this is the largest possible, so that the step limit always holds.
  static double weight_of(const BoundaryPatch& patch, const WallClosure<double>& at_start) {
    return patch.weights_change() ? WallClosure<double>::value_weight : at_start.weight;
  }

  /// A cell that would feel its surfaces more than walls on its faces is slowed down to that.
  void sum_surface_conductances() {
    if (std::ranges::none_of(surfaces_, &SurfacePatch::count)) return;
    HostField sums(box_);
    HostField limits(box_);
    for (const SurfacePatch& patch : surfaces_) {
      const BoundaryPatch::Closures closures = patch.closures(0);
      for (Index slot = 0; slot < patch.count(); ++slot) {
        const SurfaceLink& link = patch.links()[slot];
        sums[link.cell] += patch.conductance(slot) * weight_of(patch, closures[slot]);
        limits[link.cell] += link.conductance_of_wall();
      }
    }
    const double volume = setup_.grid.mean_cell_volume();
    surface_conductances_.emplace(
        box_, [&](const Index3& cell) { return std::min(sums[cell], limits[cell]) / volume; });
  }

  WallWeights wall_weights(const Index3& cell, int axis) const {
    WallWeights weights;
    for (std::size_t number = 0; number < patches_.size(); ++number) {
      const WallPatch& patch = patches_[number];
      if (patch.wall().axis == axis && cell[axis] == patch.layer().lower[axis])
        weights[patch.wall().side] = weight_of(patch, closures_[number][patch.index_of(cell)]);
    }
    return weights;
  }

  double in_cell(int index, const CellPlace& place) const {
    return coefficients_[index].values()[place.in_coefficients];
  }

  double on_face(int index, const CellPlace& place, int side) const {
    return coefficients_[index]
        .values()[place.in_coefficients + side * strides_[coefficient::axis_of(index)]];
  }

  /// An ordinary face adds its conductance once to the matrix's diagonal and once off it, so twice to
  /// Gershgorin's bound. A wall's face adds its weight times its conductance, to the diagonal only.
  void add_conduction(const CellPlace& place, int axis, const WallWeights& walls, Faces& faces) const {
    for (const int side : {lower_side, upper_side}) {
      const double conductance = on_face(coefficient::conductance(axis), place, side);
      faces.diagonal += conductance * walls[side].value_or(1);
      faces.gershgorin += conductance * walls[side].value_or(2);
    }
  }

  /// At an outflow face, the limiter may add the whole upwind difference to the cell's value. If the opposite
  /// face is a wall, that difference is taken to the ghost, which makes it the wall's weight times as large.
  void add_flow(const CellPlace& place, int axis, const WallWeights& walls, Faces& faces) const {
    double net_outflow = 0;
    for (const int side : {lower_side, upper_side}) {
      const double outflow = outward(side) * on_face(coefficient::flow(axis), place, side);
      faces.advection += outflow > 0 ? outflow * std::max(walls[opposite(side)].value_or(1), 1.0) : -outflow;
      faces.outflow += std::max(outflow, 0.0);
      faces.speed = std::max(faces.speed, std::abs(outflow) * setup_.grid.width(axis, place.cell[axis]));
      net_outflow += outflow;
    }
    faces.divergence += net_outflow;
    faces.deformation += std::abs(net_outflow);
  }

  Faces faces_of(const CellPlace& place) const {
    const Index3& cell = place.cell;
    Faces faces;
    for (int axis = 0; axis < setup_.grid.dimensions; ++axis) {
      const WallWeights walls = cell[axis] == 0 || cell[axis] == setup_.grid.cells[axis] - 1
                                    ? wall_weights(cell, axis)
                                    : WallWeights{};
      add_conduction(place, axis, walls, faces);
      if (flows_) add_flow(place, axis, walls, faces);
    }
    if (surface_conductances_) {
      faces.diagonal += (*surface_conductances_)[cell];
      faces.gershgorin += (*surface_conductances_)[cell];
    }
    return faces;
  }

  void add_cell(const CellPlace& place, MediumStatistics& total) const {
    const Index3& cell = place.cell;
    const Faces faces = faces_of(place);
    const double per_capacity = in_cell(coefficient::inverse_capacity, place);
    const double decay = in_cell(coefficient::decay, place);
    const double radius = per_capacity * faces.gershgorin + std::abs(decay);

    CellRates rates{per_capacity * faces.diagonal, per_capacity * faces.advection, std::abs(decay), cell};
    // An overflow can give NaN, which would never count as the largest rate.
    if (std::isnan(rates.total())) rates = {.diffusion = std::numeric_limits<double>::infinity()};
    if (rates.total() >= total.fastest.total()) total.note(rates);
    total.advection_rate = std::max(total.advection_rate, rates.advection);
    total.spectral_radius = std::max(total.spectral_radius, radius);
    total.stability_rate =
        std::max(total.stability_rate, radius / stability_interval_ + per_capacity * faces.outflow);
    bool conducts = false;
    for (const HostField& conductivity : piece_.conductivities()) {
      const double k = conductivity.values()[place.in_properties];
      if (k > 0) total.conductivity.add(k);
      conducts = conducts || k > 0;
    }
    total.heat_capacity.add(piece_.heat_capacity().values()[place.in_properties]);
    total.decay.add(decay);
    if (per_capacity * faces.speed > 0) total.speed.add(per_capacity * faces.speed);
    total.forcing = std::max(total.forcing, std::abs(in_cell(coefficient::source, place)));
    if (!conducts) add_cell_without_conduction(cell, faces, total);
    total.divergence = std::max(total.divergence, per_capacity * std::abs(faces.divergence));
    total.deformation = std::max(total.deformation, per_capacity * faces.deformation);
  }

  void add_cell_without_conduction(const Index3& cell, const Faces& faces, MediumStatistics& total) const {
    if (coefficients_[coefficient::source][cell] != 0) total.heated_without_conduction.merge({1, cell});
    if (faces.speed > 0) total.crossed_without_conduction.merge({1, cell});
    if (piece_.heat_capacity()[cell] == 0 && piece_.source()[cell] != 0)
      total.heated_without_capacity.merge({1, cell});
  }

  /// How many cells like this one would span the domain.
  double cells_across(const Index3& cell, int axis) const {
    const Grid& grid = setup_.grid;
    return static_cast<double>(grid.cells[axis]) * (grid.spacing(axis) / grid.width(axis, cell[axis]));
  }

  /// `drive` is the rate of change of a cell for a unit of its closure's datum, and `conduction` that for a
  /// unit of difference from a neighbour.
  static void add_closure(const WallClosure<double>& closure, double drive, double conduction, double cells,
                          MediumStatistics& total) {
    if (!closure.has_target_value()) {
      const double share = closure.kind == WallKind::flux_and_transfer ? closure.weight : 1;
      total.forcing = std::max(total.forcing, share * drive * std::abs(closure.datum) / cells);
    }
    if (closure.weight == 0 || conduction == 0) return;
    // The wall's own resistance and that of the domain are in series.
    const double resistance = cells / (closure.weight * (drive / conduction)) +
                              2 * cells * cells / (std::numbers::pi * std::numbers::pi);
    total.wall_relaxation = std::max(total.wall_relaxation, conduction / resistance);
  }

  void add_wall(const WallPatch& patch, const BoundaryPatch::Closures& closures,
                MediumStatistics& total) const {
    const int axis = patch.wall().axis;
    total.wall_values.merge(target_values(closures));
    patch.layer().for_each_cell([&](const Index3& cell) {
      const WallClosure<double>& closure = closures[patch.index_of(cell)];
      const Index3 face = face_of(cell, axis, patch.wall().side);
      const double per_capacity = coefficients_[coefficient::inverse_capacity][cell];
      const double conduction = per_capacity * coefficients_[coefficient::conductance(axis)][face];
      const double drive = closure.kind == WallKind::total_flux
                               ? per_capacity * std::abs(coefficients_[coefficient::flow(axis)][face])
                               : conduction;
      add_closure(closure, drive, conduction, cells_across(cell, axis), total);
    });
  }

  void add_surface(const SurfacePatch& patch, const BoundaryPatch::Closures& closures,
                   MediumStatistics& total) const {
    total.wall_values.merge(target_values(closures));
    for (Index slot = 0; slot < patch.count(); ++slot) {
      const SurfaceLink& link = patch.links()[slot];
      const double per_capacity =
          coefficients_[coefficient::inverse_capacity][link.cell] / setup_.grid.mean_cell_volume();
      add_closure(closures[slot], per_capacity * patch.conductance(slot),
                  per_capacity * link.conductance_of_wall() / 2, cells_across(link.cell, link.axis), total);
    }
  }

  void note_contacts(MediumStatistics& total) const {
    const std::vector<Contact>& contacts = setup_.physics.contacts;
    for (const Crossing& interface : piece_.interfaces()) {
      const Contact* contact = setup_.physics.find_contact(interface.own, interface.beyond);
      if (contact != nullptr) total.contacts_met.set(contact - contacts.data());
    }
  }

  const Case& setup_;
  bool flows_ = setup_.physics.flows();
  double stability_interval_;
  Box box_;
  Box coefficient_box_;  ///< With the upper faces.
  Index3 strides_{1, coefficient_box_.extent(0), coefficient_box_.extent(0) * coefficient_box_.extent(1)};
  MediumPiece piece_;
  MediumPiece::Coefficients coefficients_;
  std::vector<WallPatch> patches_;
  std::vector<BoundaryPatch::Closures> closures_;  ///< Of each of those, at the start.
  std::vector<SurfacePatch> surfaces_;
  std::optional<HostField> surface_conductances_;  ///< Only if the box touches an open surface.
};

}  // namespace

MediumStatistics analyse_piece(const Medium& medium, const Box& box, const WallTimes& wall_times,
                               double stability_interval) {
  return PieceAnalysis(medium, box, stability_interval).statistics(wall_times);
}

}  // namespace halocline
