#pragma once

#include <functional>
#include <vector>

#include "physics/walls/step_integrator.hpp"

namespace halocline {

/// Some faces of a wall or of a void's surface. It gives their closures for any time.
class BoundaryPatch {
 public:
  using Closures = std::vector<WallClosure<double>>;

  const Wall& wall() const { return wall_; }

  /// By their slots.
  const std::vector<WallFace>& faces() const { return faces_; }
  Index count() const { return std::ssize(faces_); }

  /// Whether the closures' weights change in time, and not just their data.
  bool weights_change() const;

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

 protected:
  BoundaryPatch(const RunSettings& setup, const Wall& wall) : setup_(setup), wall_(wall) {}

  /// Numbers the faces' slots, and groups the faces by the parts that may apply to them.
  void set_faces(std::vector<WallFace> faces);
  void set_inflow(Index slot, double inflow) { faces_[slot].inflow = inflow; }

 private:
  /// Faces that have the same candidates, and are few enough to be evaluated in cache.
  struct Group {
    std::vector<Index> slots;
    std::vector<Candidate> candidates;
  };

  void group_faces();
  void visit_groups(std::span<const Group> groups, const std::function<void(const FaceSet&)>& visit) const;

  const RunSettings& setup_;
  const Wall& wall_;
  std::vector<WallFace> faces_;
  std::vector<std::vector<Group>> tasks_;  ///< Each is enough work for a thread.
};

/// The range of the fixed and ambient values among some closures.
Range target_values(const BoundaryPatch::Closures& closures);

}  // namespace halocline
