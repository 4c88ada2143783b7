// Conduction, decay and the walls of a case, as equations for the elliptic solver. Like all amounts there,
// their terms are over the grid's mean cell volume.
#pragma once

#include "physics/medium_statistics.hpp"
#include "physics/walls/surface_patch.hpp"
#include "physics/walls/wall_patch.hpp"
#include "solver/elliptic/elliptic_operator.hpp"

namespace halocline {

enum class ConductionForm {
  plain,
  /// With the least that a flow without divergence adds to the fading of a disturbance. Half the flow through
  /// a wall counts as a conductance, and so does half of that through a face that conducts nothing.
  with_mixing
};

/// One face through which a wall or a void's surface acts on a cell.
struct BoundaryFace {
  Index3 cell;
  int axis;
  int side;
  Index slot;          ///< Of its closure.
  double conductance;  ///< What passes for a unit of the closure's jump.
};

/// These call `visit` for each face of a patch whose cell is in `box`.
void visit_faces(const Grid& grid, const WallPatch& patch, const Box& box,
                 const std::function<void(const BoundaryFace&)>& visit);
void visit_faces(const Grid& grid, const SurfacePatch& patch, const Box& box,
                 const std::function<void(const BoundaryFace&)>& visit);

/// Whether a case's equations are SeparableTerms.
bool is_separable(const Case& setup, ConductionForm form);

/// As EllipticOperator::widths.
std::array<std::vector<double>, axis_count> scaled_widths(const Medium& medium);

/// With the walls' closures for one step. The medium must outlive the result.
EllipticOperator conduction_operator(const Medium& medium, const MediumStatistics& statistics,
                                     const TimeSteps& step, ConductionForm form);

/// A c v below this is only the round-off of a flow that runs along a face.
double least_flow(const Medium& medium, const MediumStatistics& statistics);

}  // namespace halocline
