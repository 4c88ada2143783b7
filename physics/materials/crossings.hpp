// Finds where, between two cell centres, one material ends and another begins.
#pragma once

#include "physics/materials/material_shapes.hpp"

namespace halocline {

/// A surface that crosses the grid line from a cell's centre towards its next neighbour or a wall.
struct Crossing {
  Index3 cell{};  ///< It is not void, and may be a periodic image.
  int axis = 0;
  int side = upper_side;
  MaterialNumber own = 0;
  MaterialNumber beyond = 0;

  double distance = 0;  ///< From the cell's centre. It is above zero, and short of the next centre.
  Position position{};  ///< Within the grid.

  /// Of the angle between the surface's normal and the axis. A face times this is its share of the surface's
  /// true area. It is measured only where something is given for a unit of area, and is 1 elsewhere.
  double cosine = 1;

  Index3 face() const { return face_of(cell, axis, side); }
};

/// Those between two cells of a map that are not void, each from the lower cell. Where the materials meet
/// at the face and have no contact resistance, the crossing may be left out.
std::vector<Crossing> find_interfaces(const MaterialShapes& shapes, const MaterialMap& map);

/// Those into a sliver: a part of a void that lies between a cell of the box and the edge of the grid, and
/// holds no centre. The void then takes the place of the wall, or of the periodic neighbour.
std::vector<Crossing> find_slivers(const MaterialShapes& shapes, const MaterialMap& map, const Box& box);

/// Those from the cells of a box into a void whose surface is not insulated, slivers included. The map must
/// hold the box's neighbours too.
std::vector<Crossing> find_open_surfaces(const MaterialShapes& shapes, const MaterialMap& map,
                                         const Box& box);

}  // namespace halocline
