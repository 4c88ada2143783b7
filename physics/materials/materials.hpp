#pragma once

#include "kernels/fields/reductions.hpp"
#include "mpi/communicator.hpp"
#include "physics/cell_count.hpp"
#include "physics/materials/material_shapes.hpp"

namespace halocline {

/// The cells that one material has. It does not depend on the decomposition.
struct MaterialCells {
  CellCount cells;
  Box hull;
  FixedPointSum relative_volume;
  CellCount corner_joints{};

  void merge(const MaterialCells& other) {
    cells.merge(other.cells);
    corner_joints.merge(other.corner_joints);
    hull = hull.hull(other.hull);
    relative_volume.merge(other.relative_volume);
  }
};

/// A case's materials on its grid: where they are, and how much there is of each.
class Materials {
 public:
  /// Counts the cells of the whole grid, without MPI. Throws InputError.
  explicit Materials(MaterialShapes shapes);

  /// Collective. Each rank counts its own block. Throws SharedError.
  Materials(MaterialShapes shapes, const Communicator& communicator, const Box& owned);

  const MaterialShapes& shapes() const { return shapes_; }

  /// These two take Physics::unclaimed too.
  const MaterialCells& cells_of(MaterialNumber number) const { return census_[number]; }
  double volume_of(MaterialNumber number) const;

  /// The volume of all cells that are not void, in units of the grid's mean cell.
  double relative_volume() const;

 private:
  void require_a_medium() const;

  MaterialShapes shapes_;
  std::vector<MaterialCells> census_;
};

}  // namespace halocline
