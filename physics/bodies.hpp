#pragma once

#include "physics/medium.hpp"

namespace halocline {

/// Finds the cells that a given flow must go around: those without heat capacity, which include the voids,
/// and those about whose centre the flow is at rest. Any thread may ask.
class Bodies {
 public:
  explicit Bodies(const Medium& medium);

  /// False if a case's flow cannot be wrong at a body. It evaluates nothing.
  static bool may_matter(const Case& setup);

  /// 1 in a body, and 0 elsewhere. The box may reach beyond the grid.
  HostField in(const Box& box) const;

  /// Also flags the cells in which a sliver of a void closes a face.
  HostField with_slivers(HostField bodies) const;

 private:
  HostField near_centres(const FieldInput& input, std::size_t grid, const Box& box) const;
  void clear_where_it_moves(HostField& rests) const;
  void clear_where_it_slopes(const FieldInput& stream_function, HostField& rests) const;

  const Medium& medium_;
  /// Copies of the grid whose centres are moved by a small part of a cell, each in another direction. A mere
  /// stagnation point or line may pass through a centre, but not through these.
  std::vector<Grid> moved_grids_;
};

}  // namespace halocline
