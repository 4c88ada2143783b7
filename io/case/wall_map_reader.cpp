#include "io/case/wall_map_reader.hpp"

#include <fmt/format.h>

#include "core/hashing.hpp"
#include "core/text.hpp"
#include "io/case/field_reader.hpp"
#include "io/input/file_field.hpp"
#include "io/input/input_review.hpp"

namespace halocline {
namespace {

/// Every rank holds the whole map.
constexpr Index max_map_faces = Index{1} << 26;

/// A wall's values, as a function of a face's global index.
class WallMap final : public DataFunction {
 public:
  /// `values` has x fastest. If it is empty, the map stands in for one with this checksum.
  WallMap(const Grid& grid, int axis, int side, std::vector<double> values, std::uint64_t checksum)
      : stride_(global_index(shifted({}, axis, 1), grid.cells)),
        first_face_(side == lower_side ? 0 : stride_ * grid.cells[axis]),
        outer_stride_(stride_ * grid.cells[axis]),
        values_(std::move(values)),
        checksum_(checksum) {
    for (const double value : values_) range_.add(value);
  }

  double operator()(double face) const override {
    const Index offset = static_cast<Index>(face) - first_face_;
    return values_.at(offset / outer_stride_ * stride_ + offset % stride_);
  }

  Bounds over(const Bounds& /*faces*/) const override { return {range_}; }
  std::uint64_t checksum() const override { return checksum_; }

 private:
  // In global indices.
  Index stride_;  ///< Along the wall's axis.
  Index first_face_;
  Index outer_stride_;  ///< Along the next slower axis.

  std::vector<double> values_;
  Range range_;
  std::uint64_t checksum_;
};

/// A grid of one cell across, whose centres are the faces of a wall.
Grid grid_of_wall(Grid grid, int axis, int side) {
  grid.origin[axis] = grid.edge(axis, side == lower_side ? 0 : grid.cells[axis]);
  grid.size[axis] = 0;
  grid.cells[axis] = 1;
  grid.stretching[axis] = nullptr;
  return grid;
}

std::vector<double> values_in_file(const Entry& entry, const DatasetReference& source, const Grid& faces) {
  const FileField field(source, faces);
  for (const std::string& warning : judge_file(source, field, faces, field.census(faces.box())))
    entry.warn(warning);
  std::vector<double> values(faces.cell_count());
  field.fill(FieldView::packed(values.data(), faces.box(), Precision::float64));
  return values;
}

}  // namespace

Expression read_wall_map(const Entry& entry, const Grid& grid, int axis, int side,
                         const std::filesystem::path& case_file) {
  const Grid faces = grid_of_wall(grid, axis, side);
  if (faces.cell_count() > max_map_faces)
    entry.fail(fmt::format("a wall with a map may have {} faces, not {}", max_map_faces, faces.cell_count()));
  const Entry& section = entry.section(dataset_keys_and("recorded"));
  std::vector<double> values;
  if (!section.uses_stand_ins()) {
    const DatasetReference source = read_dataset_reference(section, case_file);
    values = entry.blamed_for([&] { return values_in_file(entry, source, faces); });
    section.record("recorded", "{checksum: " + format_checksum(checksum_of_values(values)) + "}");
  }
  return {std::make_shared<const WallMap>(grid, axis, side, std::move(values),
                                          section["recorded"]["checksum"].checksum()),
          Expression(Variable::cell)};
}

}  // namespace halocline
