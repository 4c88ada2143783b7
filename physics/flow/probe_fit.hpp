#pragma once

#include "core/expression/point_evaluator.hpp"
#include "physics/materials/material_shapes.hpp"

namespace halocline {

/// Gives a flow's pressure, or a component of its velocity, at a probe near a body. It is a quadratic fit to
/// the values in the fluid nearby, and for a velocity to those on the surface too. Nothing behind a body
/// counts.
struct ProbeFit {
  struct Node {
    Index3 index;  ///< Of a cell or a face, within the grid.
    double weight;
  };

  struct SurfaceNode {
    MaterialNumber body;
    Point point;
    double weight;
  };

  std::vector<Node> nodes{};
  std::vector<SurfaceNode> on_surfaces{};
  bool is_within_body = false;  ///< There are then no nodes.

  static ProbeFit of(const MaterialShapes& shapes, std::optional<int> component, const Position& probe);
};

}  // namespace halocline
