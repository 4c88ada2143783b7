#pragma once

#include "core/range.hpp"
#include "kernels/transport/wall_closure.hpp"
#include "physics/medium.hpp"

namespace halocline {

/// The part of a wall that one box touches.
class WallPatch {
 public:
  using Closures = std::vector<WallClosure<double>>;

  WallPatch(const Case& setup, const Medium& medium, const Wall& wall, const Box& box);

  /// The cells of a box that are just inside a wall. Empty if it does not reach the wall.
  static Box layer_of(const Grid& grid, const Wall& wall, const Box& box);

  const Wall& wall() const { return wall_; }
  const Box& layer() const { return layer_; }

  /// The number of closures stored. Along an axis on which they cannot differ, only one is stored.
  Index count() const { return distinct_.volume(); }
  const Index3& strides() const { return strides_; }
  Index index_of(const Index3& cell) const;

  /// Whether the closures' weights change in time, and not just their data.
  bool weights_change() const;

  /// k / h of a cell. Multiplied by WallClosure::jump, it gives the diffusive flux through the wall.
  double conductance(const Index3& cell) const;

  /// The closures at `time`. If `length` is not zero, `time` is the middle of a step of that length,
  /// and the wall's data are taken as linear in time, through their values at the step's two Gauss
  /// points. Throws InputError.
  Closures closures(double time, double length = 0) const;

  /// The range of the wall's values and of its ambient values.
  Range values(double time) const;

 private:
  struct PartData;

  PartData evaluate(const WallPart& part, double time, double length) const;
  HostField evaluate(const Expression& expression, double time) const;
  WallClosure<double> closure_of(const PartData& data, const Index3& cell, double time) const;
  InputError error_at(const Index3& cell, double time, const std::string& problem) const;

  const Case& setup_;
  const Wall& wall_;
  Box layer_;
  Box distinct_;  ///< The cells of the layer whose closures are kept.
  Index3 strides_{};
  HostField conductivity_;
};

/// A bound on how much the values next to a wall would change if it had the `actual` closures instead of the
/// `assumed` ones. The assumed ones are first extrapolated in time by `steps`, a fraction of a step. The
/// values must lie within `range`, and change by at most `amplification` times the change of their ghosts.
double largest_effect(const WallPatch::Closures& actual, const WallPatch::Closures& assumed, double steps,
                      const Range& range, double amplification);

/// A patch for each wall that the box reaches.
std::vector<WallPatch> wall_patches(const Case& setup, const Medium& medium, const Box& box);

}  // namespace halocline
