#pragma once

#include "physics/materials/crossings.hpp"

namespace halocline {

/// Completes crossings of which the cell, the direction and the materials are known. Two materials meet on
/// the surface of the one that comes first in the case, since that one claims all of its shape.
class CrossingLocator {
 public:
  explicit CrossingLocator(const MaterialShapes& shapes) : shapes_(shapes), grid_(shapes.setup().grid) {}

  /// For cells whose neighbour is of the material `beyond`.
  void locate_between_centres(std::vector<Crossing>& crossings) const;

  /// For cells at the edge of the grid. Returns the crossings of those that a void cuts off from it.
  std::vector<Crossing> slivers_among(const std::vector<Crossing>& candidates) const;

  /// For a surface that lies on the cell's face.
  void put_at_face(Crossing& crossing) const;

 private:
  /// A crossing, and the stretch of its line on which the surface lies.
  struct Bracket {
    Crossing* crossing;
    Segment segment;
    double start_distance;  ///< From the centre of the crossing's cell.
  };

  std::vector<Bracket> brackets_of(std::span<Crossing* const> crossings, MaterialNumber shape) const;
  void locate_slivers(std::span<Crossing* const> slivers, MaterialNumber shape) const;
  void locate(std::span<const Bracket> brackets, const Shape& shape) const;
  void measure_cosines(std::span<Crossing* const> crossings, const Shape& shape) const;
  std::vector<MaterialNumber> materials_at_edge(const std::vector<Crossing>& candidates, int turn,
                                                double offset) const;
  Position short_of_face(const Index3& cell, int axis, int side, double gap) const;
  Position short_of_edge(const Crossing& crossing) const;
  bool is_at_edge(const Crossing& crossing) const;
  bool needs_cosine(const Crossing& crossing) const;

  const MaterialShapes& shapes_;
  const Grid& grid_;
};

}  // namespace halocline
