#pragma once

#include "io/input/field_sampler.hpp"
#include "physics/materials/material_map.hpp"
#include "physics/materials/shape.hpp"

namespace halocline {

/// Tells which material is where. Any thread may ask. Every failure is an InputError.
class MaterialShapes {
 public:
  /// Reads the case's STL files, and opens its files of labels.
  explicit MaterialShapes(const Case& setup);

  const Case& setup() const { return setup_; }
  const Shape& operator[](MaterialNumber number) const { return *shapes_[number]; }

  /// The box may reach beyond the grid, where a cell has the material of its image.
  MaterialMap map(const Box& box) const;

  /// The materials at positions within the grid that are close together.
  std::vector<MaterialNumber> at(std::span<const Position> positions) const;

  /// The cells in which one of the case's fields has no effect: voids, and for a property, the materials that
  /// do not take it from this field. The mask refers to this object.
  CellMask cells_that_ignore(const FieldInput& input) const;

  /// The greatest Shape::precision.
  double precision() const;

  /// Of each STL file.
  std::vector<std::uint64_t> checksums() const;

 private:
  MaterialMap map_within_grid(const Box& box) const;

  const Case& setup_;
  std::vector<std::unique_ptr<const Shape>> shapes_;
};

}  // namespace halocline
