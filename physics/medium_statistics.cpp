#include "physics/medium_statistics.hpp"

#include <numbers>

#include "core/parallel.hpp"
#include "core/tiling.hpp"
#include "physics/walls/wall_patch.hpp"
#include "physics/walls/wall_use.hpp"

namespace halocline {
namespace {

/// The telling_times of each of a case's walls.
using WallTimes = std::vector<std::vector<double>>;

/// Analyses a box that is small enough for its coefficients to be held at once.
class PieceAnalysis {
 public:
  PieceAnalysis(const Case& setup, const Medium& medium, const FieldSampler& source, const Box& box,
                double stability_interval)
      : setup_(setup),
        stability_interval_(stability_interval),
        box_(box),
        coefficients_(medium.coefficients(
            {box.lower, {box.upper[0] + 1, box.upper[1] + 1, box.upper[2] + setup.grid.dimensions - 2}})),
        conductivity_(medium.conductivity(box)),
        heat_capacity_(medium.heat_capacity(box)),
        patches_(wall_patches(setup, medium, box)) {
    if (setup.physics.source.constant() != 0 && cpu::statistics(heat_capacity_.view(), box, {}).min() == 0)
      source_ = source.sample(box);
    for (const WallPatch& patch : patches_) closures_.push_back(patch.closures(0));
  }

  /// The walls are evaluated at later times too, which also refuses bad data now and not hours into the run.
  MediumStatistics statistics(const WallTimes& wall_times) const {
    MediumStatistics total;
    box_.for_each_cell([&](const Index3& cell) { add_cell(cell, total); });
    for (std::size_t number = 0; number < patches_.size(); ++number) {
      const WallPatch& patch = patches_[number];
      add_wall(patch, closures_[number], total);
      for (const double time : wall_times[&patch.wall() - setup_.physics.walls.data()])
        add_wall(patch, patch.closures(time), total);
    }
    return total;
  }

 private:
  /// The closure at one of a cell's faces, or nothing if the face is not on a wall. If the wall's weights
  /// change in time, this gives the largest possible weight, so that the step limit holds at all times.
  std::optional<WallClosure<double>> closure_at(const Index3& cell, int axis, int side) const {
    if (!setup_.grid.walled[axis] || cell[axis] != setup_.grid.next_to_wall(axis, side)) return {};
    const auto patch = std::ranges::find_if(
        patches_, [&](const WallPatch& one) { return one.wall().axis == axis && one.wall().side == side; });
    if (patch->weights_change())
      return WallClosure<double>{.kind = WallKind::value, .weight = WallClosure<double>::value_weight};
    return closures_[patch - patches_.begin()][patch->index_of(cell)];
  }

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

  void add_axis(const Index3& cell, int axis, Faces& faces) const {
    const std::array walls{closure_at(cell, axis, lower_side), closure_at(cell, axis, upper_side)};
    const auto weight = [&](int side, double without_wall) {
      return walls[side] ? walls[side]->weight : without_wall;
    };
    double net_outflow = 0;
    for (const int side : {lower_side, upper_side}) {
      const Index3 face = face_of(cell, axis, side);
      const double conductance = coefficients_[coefficient::conductance(axis)][face];
      const double outflow = outward(side) * coefficients_[coefficient::flow(axis)][face];
      // An ordinary face adds its conductance once to the matrix's diagonal and once off it, so twice to
      // Gershgorin's bound. A wall's face adds `weight` times its conductance, to the diagonal only.
      faces.diagonal += conductance * weight(side, 1);
      faces.gershgorin += conductance * weight(side, 2);

      // At an outflow face, the limiter may add the whole upwind difference to the cell's value.
      // If the opposite face is a wall, that difference is taken to the ghost, which makes it
      // `weight` times as large.
      faces.advection += outflow > 0 ? outflow * std::max(weight(opposite(side), 1), 1.0) : -outflow;
      faces.outflow += std::max(outflow, 0.0);
      faces.speed = std::max(faces.speed, std::abs(outflow) * setup_.grid.spacing(axis));
      net_outflow += outflow;
    }
    faces.divergence += net_outflow;
    faces.deformation += std::abs(net_outflow);
  }

  void add_cell(const Index3& cell, MediumStatistics& total) const {
    Faces faces;
    for (int axis = 0; axis < setup_.grid.dimensions; ++axis) add_axis(cell, axis, faces);
    const double per_capacity = coefficients_[coefficient::inverse_capacity][cell];
    const double decay = coefficients_[coefficient::decay][cell];
    const double radius = per_capacity * faces.gershgorin + std::abs(decay);

    CellRates rates{per_capacity * faces.diagonal, per_capacity * faces.advection, std::abs(decay), cell};
    // An overflow can give NaN, which would never count as the largest rate.
    if (std::isnan(rates.total())) rates = {.diffusion = std::numeric_limits<double>::infinity()};
    total.note(rates);
    total.spectral_radius = std::max(total.spectral_radius, radius);
    total.stability_rate =
        std::max(total.stability_rate, radius / stability_interval_ + per_capacity * faces.outflow);
    if (conductivity_[cell] > 0) total.conductivity.add(conductivity_[cell]);
    total.heat_capacity.add(heat_capacity_[cell]);
    total.decay.add(decay);
    if (per_capacity * faces.speed > 0) total.speed.add(per_capacity * faces.speed);
    total.forcing = std::max(total.forcing, std::abs(coefficients_[coefficient::source][cell]));
    if (conductivity_[cell] == 0) add_cell_without_conduction(cell, faces, total);
    total.divergence = std::max(total.divergence, per_capacity * std::abs(faces.divergence));
    total.deformation = std::max(total.deformation, per_capacity * faces.deformation);
  }

  void add_cell_without_conduction(const Index3& cell, const Faces& faces, MediumStatistics& total) const {
    if (coefficients_[coefficient::source][cell] != 0) total.heated_without_conduction.merge({1, cell});
    if (faces.speed > 0) total.crossed_without_conduction.merge({1, cell});
    if (heat_capacity_[cell] == 0 && source_ && (*source_)[cell] != 0)
      total.heated_without_capacity.merge({1, cell});
  }

  void add_wall(const WallPatch& patch, const WallPatch::Closures& closures, MediumStatistics& total) const {
    const int axis = patch.wall().axis;
    const auto cells = static_cast<double>(setup_.grid.cells[axis]);
    total.wall_values.merge(target_values(closures));
    patch.layer().for_each_cell([&](const Index3& cell) {
      const WallClosure<double>& closure = closures[patch.index_of(cell)];
      const Index3 face = face_of(cell, axis, patch.wall().side);
      const double per_capacity = coefficients_[coefficient::inverse_capacity][cell];
      const double conduction = per_capacity * coefficients_[coefficient::conductance(axis)][face];
      const double advection = per_capacity * std::abs(coefficients_[coefficient::flow(axis)][face]);
      if (!closure.has_target_value()) {
        const double rate = closure.kind == WallKind::flux ? conduction : advection;
        total.forcing = std::max(total.forcing, rate * std::abs(closure.datum) / cells);
      } else if (closure.weight > 0) {
        // The wall's own resistance and that of the domain are in series.
        const double resistance =
            cells / closure.weight + 2 * cells * cells / (std::numbers::pi * std::numbers::pi);
        total.wall_relaxation = std::max(total.wall_relaxation, conduction / resistance);
      }
    });
  }

  const Case& setup_;
  double stability_interval_;
  Box box_;
  Medium::Coefficients coefficients_;
  HostField conductivity_;
  HostField heat_capacity_;
  std::optional<HostField> source_;  ///< Only if some cell has no heat capacity.
  std::vector<WallPatch> patches_;
  std::vector<WallPatch::Closures> closures_;
};

/// If every input is a constant, all cells away from the walls are alike, and one of them stands for the
/// rest.
std::vector<Box> representative_cells(const Case& setup, const Box& box) {
  if (!setup.physics.is_uniform()) return {box};
  Index3 margin{};
  std::ranges::copy(setup.grid.walled, margin.begin());
  const Box inner = box.intersection(setup.grid.box().shrunk(margin));
  std::vector<Box> boxes = subtract(box, inner);
  if (!inner.empty()) boxes.push_back(Box::of_cell(inner.lower));
  return boxes;
}

}  // namespace

void MediumStatistics::note(const CellRates& rates) {
  const double lead = rates.total() - fastest.total();
  if (lead > 0 || (lead == 0 && rates.cell < fastest.cell)) fastest = rates;
}

void MediumStatistics::merge(const MediumStatistics& other) {
  note(other.fastest);
  for (const auto largest :
       {&MediumStatistics::spectral_radius, &MediumStatistics::stability_rate, &MediumStatistics::forcing,
        &MediumStatistics::wall_relaxation, &MediumStatistics::divergence, &MediumStatistics::deformation}) {
    this->*largest = std::max(this->*largest, other.*largest);
  }
  for (const auto range :
       {&MediumStatistics::conductivity, &MediumStatistics::heat_capacity, &MediumStatistics::decay,
        &MediumStatistics::wall_values, &MediumStatistics::speed})
    (this->*range).merge(other.*range);
  for (const auto cells :
       {&MediumStatistics::heated_without_conduction, &MediumStatistics::crossed_without_conduction,
        &MediumStatistics::heated_without_capacity})
    (this->*cells).merge(other.*cells);
}

MediumStatistics analyse_medium(const Case& setup, const Box& box, double stability_interval) {
  const Medium medium(setup);
  const FieldSampler source(setup, setup.physics.source);
  WallTimes wall_times;
  for (const Wall& wall : setup.physics.walls) wall_times.push_back(telling_times(setup, wall));
  MediumStatistics total;
  for (const Box& part : representative_cells(setup, box)) {
    for (const Box& slab : cut_into_slabs(part, Index{1} << 24)) {
      for_each_in_parallel(Medium::pieces_of(slab), [&](const Box& piece) {
        const MediumStatistics of_piece =
            PieceAnalysis(setup, medium, source, piece, stability_interval).statistics(wall_times);
#pragma omp critical
        total.merge(of_piece);
      });
    }
  }
  return total;
}

std::vector<FieldStatistics> analyse_input_files(const Case& setup, const Box& box) {
  std::vector<FieldStatistics> files;
  for (const FieldInput* input : setup.physics.inputs()) {
    if (!input->is_from_file()) continue;
    const FieldSampler sampler(setup, *input);
    FieldStatistics& file = files.emplace_back();
    for (const Box& slab : cut_into_slabs(box, 1 << 20))
      file.merge(cpu::statistics(sampler.sample(slab).view(), slab, setup.grid.cells));
  }
  return files;
}

}  // namespace halocline
