#include "physics/medium_statistics.hpp"

#include "physics/piece_analysis.hpp"
#include "physics/pieces.hpp"
#include "physics/walls/wall_use.hpp"

namespace halocline {
namespace {

/// If every input is a constant on a uniform grid, all cells away from the walls are alike, and one of them
/// stands for the rest.
std::vector<Box> representative_cells(const Case& setup, const Box& box) {
  if (!setup.physics.is_uniform() || !setup.grid.has_equal_cells()) return {box};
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
       {&MediumStatistics::spectral_radius, &MediumStatistics::advection_rate,
        &MediumStatistics::stability_rate, &MediumStatistics::forcing, &MediumStatistics::wall_relaxation,
        &MediumStatistics::divergence, &MediumStatistics::deformation}) {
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
  contacts_met |= other.contacts_met;
}

MediumStatistics analyse_medium(const Medium& medium, const Box& box, double stability_interval) {
  const Case& setup = medium.setup();
  WallTimes wall_times;
  for (const Wall* wall : setup.physics.boundaries()) wall_times[wall] = telling_times(setup, *wall);
  MediumStatistics total;
  for (const Box& part : representative_cells(setup, box)) {
    for_each_piece(part, [&](const Box& piece) {
      const MediumStatistics of_piece = analyse_piece(medium, piece, wall_times, stability_interval);
#pragma omp critical
      total.merge(of_piece);
    });
  }
  return total;
}

std::vector<FieldStatistics> analyse_input_files(const MaterialShapes& shapes, const Box& box) {
  constexpr Index slab_cells = 1 << 20;
  const Case& setup = shapes.setup();
  std::vector<FieldStatistics> files;
  for (const FieldInput* input : setup.physics.inputs()) {
    if (!input->is_from_file()) continue;
    const FieldSampler sampler(setup, *input, shapes.cells_that_ignore(*input));
    FieldStatistics& file = files.emplace_back();
    std::vector<double> values(std::min(box.volume(), slab_cells));
    for (const Box& slab : cut_into_slabs(box, slab_cells)) {
      const FieldView view = FieldView::packed(values.data(), slab, Precision::float64);
      sampler.fill(view);
      file.merge(cpu::statistics(view, slab, setup.grid.cells));
    }
  }
  return files;
}

}  // namespace halocline
