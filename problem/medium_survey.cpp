#include "problem/medium_survey.hpp"

#include "core/parallel.hpp"
#include "problem/wall_patch.hpp"

namespace halocline {
namespace {

/// How far along the negative real axis a scheme is stable.
constexpr double euler_reach = 2;
constexpr double rk3_reach = 2.5;

class PieceSurveyor {
 public:
  PieceSurveyor(const Case& setup, const Medium& medium, const Box& box)
      : setup_(setup),
        box_(box),
        coefficients_(medium.coefficients(
            {box.lower, {box.upper[0] + 1, box.upper[1] + 1, box.upper[2] + setup.grid.dimensions - 2}})),
        conductivity_(medium.conductivity(box)),
        heat_capacity_(medium.heat_capacity(box)),
        patches_(wall_patches(setup, medium, box)) {
    for (const WallPatch& patch : patches_) closures_.push_back(patch.closures(0));
  }

  MediumSurvey survey() const {
    MediumSurvey total;
    box_.for_each_cell([&](const Index3& cell) { add_cell(cell, total); });
    for (const WallPatch& patch : patches_) {
      total.wall_values.merge(patch.values(0));
      if (!patch.wall().changes_in_time()) continue;
      // For their faults, which are better found now than hours into the run.
      for (const double share : {0.3, 0.6, 1.0}) patch.closures(share * setup_.end.time.value_or(0));
    }
    return total;
  }

 private:
  /// The closure at one of a cell's faces, or nothing if that is no wall. A weight that changes counts as the
  /// largest that it could be.
  std::optional<WallClosure<double>> closure_at(const Index3& cell, int axis, int side) const {
    if (!setup_.grid.walled[axis] || cell[axis] != side * (setup_.grid.cells[axis] - 1)) return {};
    const auto patch = std::ranges::find_if(
        patches_, [&](const WallPatch& one) { return one.wall().axis == axis && one.wall().side == side; });
    if (patch->weights_change()) return WallClosure<double>{.weight = WallClosure<double>::value_weight};
    return closures_[patch - patches_.begin()][patch->index_of(cell)];
  }

  /// A cell's sums over its faces.
  struct Faces {
    double diagonal = 0;
    double gershgorin = 0;
    double advection = 0;
    double outflow = 0;
    double divergence = 0;
    double deformation = 0;
    double speed = 0;
    double forcing = 0;
  };

  void add_axis(const Index3& cell, int axis, Faces& faces) const {
    const std::array walls{closure_at(cell, axis, 0), closure_at(cell, axis, 1)};
    const auto weight = [&](int side, double inside) { return walls[side] ? walls[side]->weight : inside; };
    double net_outflow = 0;
    for (int side = 0; side < 2; ++side) {
      const Index3 face = shifted(cell, axis, side);
      const double conductance = coefficients_[coefficient::conductance(axis)][face];
      const double outward = (2 * side - 1) * coefficients_[coefficient::flow(axis)][face];
      faces.diagonal += conductance * weight(side, 1);
      faces.gershgorin += conductance * weight(side, 2);
      if (weight(side, 1) == 0)
        faces.forcing +=
            conductance * std::abs(walls[side]->datum) / static_cast<double>(setup_.grid.cells[axis]);
      // The limiter can raise what leaves by the whole difference behind it, which a wall's ghost widens.
      faces.advection += outward > 0 ? outward * std::max(weight(1 - side, 1), 1.0) : -outward;
      faces.outflow += std::max(outward, 0.0);
      faces.speed = std::max(faces.speed, std::abs(outward) * setup_.grid.spacing(axis));
      net_outflow += outward;
    }
    faces.divergence += net_outflow;
    faces.deformation += std::abs(net_outflow);
  }

  void add_cell(const Index3& cell, MediumSurvey& survey) const {
    Faces faces;
    for (int axis = 0; axis < setup_.grid.dimensions; ++axis) add_axis(cell, axis, faces);
    const double per_capacity = coefficients_[coefficient::inverse_capacity][cell];
    const double decay = coefficients_[coefficient::decay][cell];
    const double radius = per_capacity * faces.gershgorin + std::abs(decay);
    const double reach = setup_.scheme == Scheme::rk3 ? rk3_reach : euler_reach;
    CellRates rates{per_capacity * faces.diagonal, per_capacity * faces.advection, std::abs(decay), cell};
    // A rate that overflowed must not be lost to a comparison.
    if (std::isnan(rates.total())) rates = {.diffusion = std::numeric_limits<double>::infinity()};
    survey.note(rates);
    survey.spectral_radius = std::max(survey.spectral_radius, radius);
    survey.stability_rate = std::max(survey.stability_rate, radius / reach + per_capacity * faces.outflow);
    if (conductivity_[cell] > 0) survey.conductivity.add(conductivity_[cell]);
    survey.heat_capacity.add(heat_capacity_[cell]);
    survey.decay.add(decay);
    if (per_capacity * faces.speed > 0) survey.speed.add(per_capacity * faces.speed);
    survey.forcing = std::max(
        {survey.forcing, std::abs(coefficients_[coefficient::source][cell]), per_capacity * faces.forcing});
    survey.divergence = std::max(survey.divergence, per_capacity * std::abs(faces.divergence));
    survey.deformation = std::max(survey.deformation, per_capacity * faces.deformation);
  }

  const Case& setup_;
  Box box_;
  Medium::Coefficients coefficients_;
  HostField conductivity_;
  HostField heat_capacity_;
  std::vector<WallPatch> patches_;
  std::vector<WallPatch::Closures> closures_;
};

/// Where every input is a constant, the cells along the walls and one of the rest stand for all.
std::vector<Box> telling_cells(const Case& setup, const Box& box) {
  if (!setup.physics.is_uniform()) return {box};
  Index3 margin{};
  std::ranges::copy(setup.grid.walled, margin.begin());
  const Box inner = box.intersection(setup.grid.box().shrunk(margin));
  std::vector<Box> boxes = subtract(box, inner);
  if (!inner.empty()) boxes.push_back(Box::of_cell(inner.lower));
  return boxes;
}

std::uint64_t checksum_of(const Case& setup, const FieldInput& input, const Box& box) {
  const FieldSampler sampler(setup, input);
  Survey survey;
  for (const Box& slab : cut_into_slabs(box, 1 << 20))
    survey.merge(cpu::survey(sampler.sample(slab).view(), slab, setup.grid.cells));
  return survey.checksum();
}

}  // namespace

void MediumSurvey::note(const CellRates& rates) {
  const double lead = rates.total() - fastest.total();
  if (lead > 0 || (lead == 0 && rates.cell < fastest.cell)) fastest = rates;
}

void MediumSurvey::merge(const MediumSurvey& other) {
  note(other.fastest);
  for (const auto largest : {&MediumSurvey::spectral_radius, &MediumSurvey::stability_rate,
                             &MediumSurvey::forcing, &MediumSurvey::divergence, &MediumSurvey::deformation}) {
    this->*largest = std::max(this->*largest, other.*largest);
  }
  for (const auto range : {&MediumSurvey::conductivity, &MediumSurvey::heat_capacity, &MediumSurvey::decay,
                           &MediumSurvey::wall_values, &MediumSurvey::speed})
    (this->*range).merge(other.*range);
  for (std::size_t input = 0; input < checksums.size(); ++input) checksums[input] += other.checksums[input];
}

MediumSurvey survey_medium(const Case& setup, const Box& box) {
  const Medium medium(setup);
  MediumSurvey survey;
  for (const Box& part : telling_cells(setup, box)) {
    for (const Box& slab : cut_into_slabs(part, Index{1} << 24)) {
      for_each_in_parallel(Medium::pieces_of(slab), [&](const Box& piece) {
        const MediumSurvey of_piece = PieceSurveyor(setup, medium, piece).survey();
#pragma omp critical
        survey.merge(of_piece);
      });
    }
  }
  for (std::size_t number = 0; const FieldInput* input : setup.physics.inputs())
    survey.checksums[number++] = input->dataset() != nullptr ? checksum_of(setup, *input, box) : 0;
  return survey;
}

}  // namespace halocline
