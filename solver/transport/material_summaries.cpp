#include "solver/transport/material_summaries.hpp"

#include "physics/pieces.hpp"

namespace halocline {
namespace {

bool has_only_voids(const Physics& physics) {
  return std::ranges::all_of(physics.materials, &Material::is_void);
}

RegionMeter::LabelSource labels_of(const MaterialShapes& shapes) {
  if (has_only_voids(shapes.setup().physics)) return {};
  return [&shapes](const Box& slab, std::uint8_t* labels) {
    for_each_piece(slab, [&](const Box& piece) {
      const MaterialMap map = shapes.map(piece);
      for (Index row = 0; row < piece.rows(); ++row)
        std::copy_n(&map[piece.row_start(row)], piece.extent(0),
                    labels + slab.offset_of(piece.row_start(row)));
    });
  };
}

}  // namespace

std::vector<std::string> material_columns(const Physics& physics) {
  std::vector<std::string> columns;
  for (const Material& material : physics.materials) {
    if (material.is_void()) continue;
    for (const char* measure : {".min", ".max", ".mean"})
      columns.push_back("material." + material.name + measure);
  }
  return columns;
}

MaterialSummaries::MaterialSummaries(const Subdomain& subdomain, const Materials& materials)
    : materials_(materials), meter_(subdomain, labels_of(materials.shapes())) {}

double MaterialSummaries::bytes(const Physics& physics, const Box& owned) {
  return has_only_voids(physics) ? 0 : static_cast<double>(owned.volume());
}

double MaterialSummaries::mean(const FieldView& u, const FieldStatistics& statistics,
                               const FieldView& scratch) const {
  return meter_.mean(u, {{}, materials_.shapes().setup().grid.box(), materials_.relative_volume()},
                     statistics, scratch);
}

std::vector<double> MaterialSummaries::measure(const FieldView& u, const FieldView& scratch) const {
  const Physics& physics = materials_.shapes().setup().physics;
  std::vector<double> values;
  for (MaterialNumber number = 0; number < physics.unclaimed(); ++number) {
    if (physics.is_void(number)) continue;
    const MaterialCells& cells = materials_.cells_of(number);
    const auto [min, max, mean] =
        meter_.measure(u, {number, cells.hull, cells.relative_volume.total()}, scratch);
    values.insert(values.end(), {min, max, mean});
  }
  return values;
}

}  // namespace halocline
