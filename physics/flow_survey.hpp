#pragma once

#include "physics/bodies.hpp"
#include "physics/flow_diversion.hpp"
#include "physics/medium_piece.hpp"
#include "solver/elliptic/elliptic_operator.hpp"

namespace halocline {

/// How a given flow fits the bodies on the grid. It does not depend on the decomposition.
struct FlowSurvey {
  /// Of c v. The deformation is as in MediumStatistics.
  double divergence_at_bodies = 0;
  double divergence_elsewhere = 0;
  double deformation_elsewhere = 0;
  double greatest_flow = 0;
  double flow_into_inert_bodies = 0;
  bool conducts = false;

  void merge(const FlowSurvey& other);

  /// A c v below this is round-off.
  double least_flow() const { return negligible_flow_share * greatest_flow; }

  /// Whether the bodies' staircase gives the flow a divergence, or lets it into a body that conducts nothing.
  bool is_wrong_at_bodies(const Grid& grid) const;
};

/// The given flow and the bodies in a small box.
class FlowPiece {
 public:
  FlowPiece(const Medium& medium, const Bodies& bodies, const Box& box);

  bool is_body(const Index3& cell) const { return bodies_[cell] != 0; }
  /// The staircase can reach a cell that is up to two cells from a body.
  bool is_near_body(const Index3& cell) const { return near_bodies_[cell] != 0; }

  FlowSurvey survey() const;

  /// What a cell gains once the bodies' faces are closed, over the grid's mean cell volume.
  double net_inflow(const Index3& cell) const;

  /// The part of that which walls let in. A c v of up to `least_flow` counts as none.
  double inflow_through_walls(const Index3& cell, double least_flow) const;

  /// The equations of the potential in a FlowDiversion.
  void fill_terms(std::span<CellTerms> terms, double least_outflow) const;

 private:
  bool is_open(int axis, const Index3& face) const {
    return !is_body(face) && !is_body(shifted(face, axis, -1));
  }
  double per_area(int axis, const Index3& face) const;

  const Medium& medium_;
  const Grid& grid_;
  Box box_;
  Box faces_;  ///< With the upper faces.
  MediumPiece piece_;
  MediumPiece::Amounts amounts_;
  HostField bodies_;
  HostField near_bodies_;
};

}  // namespace halocline
