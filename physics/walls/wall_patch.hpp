#pragma once

#include <functional>
#include <vector>

#include "core/case.hpp"
#include "physics/medium.hpp"
#include "physics/walls/step_integrator.hpp"

namespace halocline {

/// The part of a wall that one box touches.
class WallPatch {
 public:
  using Closures = std::vector<WallClosure<double>>;

  /// Throws InputError.
  WallPatch(const Case& setup, const Medium& medium, const Wall& wall, const Box& box);

  /// The cells of a box that are just inside a wall. Empty if it does not reach the wall.
  static Box layer_of(const Grid& grid, const Wall& wall, const Box& box);

  /// An upper bound on `count()`, which evaluates nothing.
  static Index most_closures(const Case& setup, const Wall& wall, const Box& box);

  const Wall& wall() const { return wall_; }
  const Box& layer() const { return layer_; }

  /// The number of closures stored. Along an axis on which they cannot differ, only one is stored.
  Index count() const { return std::ssize(faces_); }
  const Index3& strides() const { return strides_; }
  Index index_of(const Index3& cell) const;

  /// Whether the closures' weights change in time, and not just their data.
  bool weights_change() const;

  /// The face of one of the layer's cells, or another that is treated alike. Its `inflow` may be a mere 1 or
  /// 0 for whether the flow enters, unless the wall has a total flux.
  const WallFace& face(const Index3& cell) const { return faces_[index_of(cell)]; }

  /// The closures at an instant. This and the next two throw InputError.
  Closures closures(double time) const;

  /// The mean closures over each of some steps, one step after the other.
  Closures closures(const TimeSteps& steps) const;

  /// As above, into a table.
  IntegrationNotes integrate(const TimeSteps& steps, const ClosureTable& table) const;

  /// Whether `holds(slot, closure)` is true for some face at some time in a period, or the data change too
  /// often to tell. Swings of the data that are smaller than `negligible_swing` may be overlooked.
  bool ever(const Period& period, double negligible_swing,
            const std::function<bool(Index, const WallClosure<double>&)>& holds) const;

  /// Calls `visit(part, faces)` for each part, with those faces to which it may apply within a period. A part
  /// may be visited several times, or never.
  void visit_parts(const Period& period,
                   const std::function<void(const WallPart&, std::span<const WallFace>)>& visit) const;

 private:
  /// Faces that have the same candidates, and are few enough to be evaluated in cache.
  struct Group {
    std::vector<Index> slots;
    std::vector<Candidate> candidates;
  };

  void list_faces(const Medium& medium);
  void group_faces();
  void visit_groups(std::span<const Group> groups, const std::function<void(const FaceSet&)>& visit) const;

  const Case& setup_;
  const Wall& wall_;
  Box layer_;
  Index3 strides_{};
  std::vector<WallFace> faces_;
  std::vector<std::vector<Group>> tasks_;  ///< Each is enough work for a thread.
};

/// The range of the fixed and ambient values among some closures.
Range target_values(const WallPatch::Closures& closures);

/// c times the inward velocity at a wall, for each cell of a layer next to it.
HostField wall_inflow(const Medium& medium, const Wall& wall, const Box& layer);

/// A patch for each wall that the box reaches.
std::vector<WallPatch> wall_patches(const Case& setup, const Medium& medium, const Box& box);

}  // namespace halocline
