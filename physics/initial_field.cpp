#include "physics/initial_field.hpp"

#include "kernels/fields/void_value.hpp"
#include "physics/medium_piece.hpp"
#include "physics/pieces.hpp"

namespace halocline {
namespace {

void set_cell(const FieldView& field, const Index3& cell, double value) {
  with_real_type(field.precision,
                 [&]<class Real>(Real) { *field.at<Real>(cell) = static_cast<Real>(value); });
}

void mark_voids(const Physics& physics, const MaterialMap& materials, const FieldView& field,
                const Box& box) {
  for (const MaterialNumber number : physics.material_numbers()) {
    if (!materials.present()[number] || !physics.is_void(number)) continue;
    with_real_type(field.precision, [&]<class Real>(Real) {
      for (Index row = 0; row < box.rows(); ++row) {
        const std::span numbers(&materials[box.row_start(row)], box.extent(0));
        Real* const values = field.at<Real>(box.row_start(row));
        std::transform(
            numbers.begin(), numbers.end(), values, values,
            [number](MaterialNumber own, Real value) { return own == number ? void_value<Real> : value; });
      }
    });
  }
}

}  // namespace

InitialField::InitialField(const Medium& medium)
    : medium_(medium),
      sampler_(medium.setup(), medium.setup().initial,
               medium.shapes().cells_that_ignore(medium.setup().initial)) {}

void InitialField::fill(const FieldView& slab) const {
  sampler_.fill(slab);
  const Case& setup = medium_.setup();
  const auto may_cut_cells = [](const Material& one) {
    return !one.is_void() && one.labelled_cells() == nullptr;
  };
  const bool mixes = !setup.initial.constant() && std::ranges::any_of(setup.physics.materials, may_cut_cells);
  if (!mixes && !setup.physics.has_voids()) return;
  for_each_piece(slab.box, [&](const Box& piece) {
    const MaterialMap materials = medium_.shapes().map(piece.grown(one_layer(setup.grid)));
    if (materials.is_uniform() && !setup.physics.is_void(materials[piece.lower])) return;
    if (mixes && !materials.is_uniform()) mix_cut_cells(slab, piece);
    if (setup.physics.has_voids()) mark_voids(setup.physics, materials, slab, piece);
  });
}

/// The heat capacity that a cut cell takes from its neighbour's material comes with that neighbour's value.
/// Otherwise a hot cell of air beside cold copper would start with the heat of as much hot copper.
void InitialField::mix_cut_cells(const FieldView& slab, const Box& piece) const {
  const MediumPiece around(medium_, piece);
  std::vector<MediumPiece::CutCell> cells = around.cut_cells();
  if (cells.empty()) return;
  std::ranges::stable_sort(cells, {}, &MediumPiece::CutCell::heat_capacity);
  const HostField given = sampler_.sample(around.materials().box());
  for (const auto& [cell, neighbour, heat_capacity] : cells) {
    const double share = 1 - around.heat_capacity()[cell] / heat_capacity;
    set_cell(slab, cell, given[cell] + share * (given[neighbour] - given[cell]));
  }
}

}  // namespace halocline
