#pragma once

#include "core/index.hpp"

namespace halocline {

/// The indices of the coefficient arrays that describe a medium. The arrays on faces come first, and in those
/// a cell holds the value of its lower face. In these terms,
///
///     du/dt = inverse_capacity * (net flux through the faces) + source - decay u
///
/// The formulas below are for a uniform grid. On others, those on faces are also multiplied by the face's
/// area, and the capacity by the cell's volume, each relative to the grid's mean. Height factors, where they
/// are used, take over all that depends on the heights of the cells.
namespace coefficient {

/// k / h^2.
constexpr int conductance(int axis) { return axis; }
/// c v / h.
constexpr int flow(int axis) { return axis_count + axis; }
inline constexpr int face_count = 2 * axis_count;

inline constexpr int inverse_capacity = face_count;
inline constexpr int source = face_count + 1;  ///< q / c.
inline constexpr int decay = face_count + 2;
inline constexpr int medium_count = face_count + 3;  ///< Those so far describe the medium.

/// Multiplies the flux through a cell's lower or upper face along z. It varies along z alone.
constexpr int height_factor(int side) { return medium_count + side; }
inline constexpr int count = medium_count + side_count;

constexpr bool is_on_faces(int index) { return index < face_count; }
constexpr bool is_height_factor(int index) { return index >= medium_count; }

/// For a coefficient on faces.
constexpr int axis_of(int index) { return index % axis_count; }
constexpr bool is_flow(int index) { return index == flow(axis_of(index)); }

}  // namespace coefficient

/// The most steps or stages that any pass over memory takes.
inline constexpr int max_fused_steps = 16;

/// Which formula a pass applies.
struct UpdateKind {
  int dimensions = 2;
  bool varying = false;  ///< The medium is given by arrays. Otherwise c is 1, with no source or decay.
  bool flows = false;
  bool multistage = false;  ///< Carries an increment from stage to stage. Otherwise a stage is an Euler step.
  /// For a varying 3D medium without a flow, on a grid that is stretched along z. The other coefficients then
  /// repeat from plane to plane wherever the materials do.
  bool has_height_factors = false;

  constexpr int radius() const { return flows ? 2 : 1; }
  constexpr bool plain_diffusion() const { return !varying && !flows && !multistage; }
  constexpr bool five_point() const { return dimensions == 2 && plain_diffusion(); }
  constexpr bool fuses_in_pairs() const { return dimensions == 3 && !flows && !plain_diffusion(); }

  constexpr bool uses(int index) const {
    if (coefficient::is_height_factor(index)) return has_height_factors;
    if (!coefficient::is_on_faces(index)) return varying;
    return coefficient::axis_of(index) < dimensions && (coefficient::is_flow(index) ? flows : varying);
  }

  /// The most stages in one pass. Coefficients and increments take registers, which makes a tile smaller. A
  /// smaller tile has relatively more redundant work at its margin, so fusing stops paying at a lower depth.
  constexpr int deepest_pass() const {
    if (fuses_in_pairs()) return 2;
    if (dimensions == 3) return flows ? 1 : 3;
    if (flows) return 3;
    return plain_diffusion() ? max_fused_steps : 8;
  }
};

}  // namespace halocline
