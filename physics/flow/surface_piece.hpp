#pragma once

#include "core/expression/point_evaluator.hpp"
#include "physics/flow/surface_links.hpp"
#include "physics/flow/wetted_stretches.hpp"

namespace halocline {

/// What the bodies' surfaces do in a small box of a flow, as flow::SurfaceTables has it.
struct SurfacePiece {
  struct Entry {
    Index3 cell{};
    flow::SurfaceBodies loads{};
    std::array<double, axis_count> drags{};
  };

  /// A part of a pull: the weight times a component of a sliding body's velocity at a point.
  struct Pull {
    std::size_t entry = 0;
    int axis = 0;
    MaterialNumber body = 0;
    Point point{};
    double weight = 0;
    bool is_of_closed_face = false;

    // These two are for a closed face.
    double area = 0;
    std::array<std::optional<Index>, side_count> fluid_cells{};  ///< Beside it, by their global indices.
  };

  std::vector<Entry> entries;
  std::vector<Pull> pulls;
  std::vector<Passage> passages;  ///< They join the fluid along the faces of sliding bodies.
  /// Each body takes forces only from the cells in its box.
  std::vector<std::pair<MaterialNumber, Box>> reaches;

  /// The box may hold the positions of the upper walls' faces. `closed` must know one more layer.
  static SurfacePiece of(const ClosedFaces& closed, const Box& box);
};

}  // namespace halocline
