#include "physics/flow/surface_piece.hpp"

#include <map>

namespace halocline {
namespace {

/// Those of a box's positions at which there is a face normal to an axis.
Box faces_within(const Grid& grid, int axis, const Box& box) {
  return box.intersection({{}, grid.counts(faces_normal_to(axis))});
}

/// The centre of a face, or of its periodic image.
Point point_on_face(const Grid& grid, int axis, const Index3& face) {
  const Index3 cell = grid.image(face);
  Position position = grid.centre(cell);
  if (grid.varies_along(axis)) position[axis] = grid.edge(axis, grid.walled[axis] ? face[axis] : cell[axis]);
  return {position, static_cast<double>(global_index(cell, grid.cells))};
}

class SurfacePieceBuilder {
 public:
  SurfacePieceBuilder(const ClosedFaces& closed, const Box& box)
      : closed_(closed),
        setup_(closed.shapes().setup()),
        grid_(setup_.grid),
        box_(box),
        numbers_(box.volume()) {}

  SurfacePiece build() && {
    const FaceKinds kinds(setup_, &closed_.shapes(), box_);
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      const Box faces = faces_within(grid_, axis, box_);
      add_links(axis, surface_links(closed_, kinds, axis, faces));
      add_closed_faces(axis);
      if (setup_.physics.has_sliding_body())
        faces.for_each_cell([&](const Index3& face) { add_sliding(axis, face); });
    }
    piece_.reaches.assign(reaches_.begin(), reaches_.end());
    return std::move(piece_);
  }

 private:
  std::size_t entry_of(const Index3& cell) {
    std::optional<std::size_t>& number = numbers_[box_.offset_of(cell)];
    if (!number) {
      number = piece_.entries.size();
      piece_.entries.push_back({cell});
    }
    return *number;
  }

  void note_reach(MaterialNumber body, const Index3& cell) {
    reaches_[body] = reaches_[body].hull(Box::of_cell(cell));
  }

  /// A face that is linked to several bodies gives all its friction to the first.
  void add_links(int axis, std::span<const BodyLink> links) {
    const BodyLink* previous = nullptr;
    for (const BodyLink& link : links) {
      const std::size_t number = entry_of(link.face);
      SurfacePiece::Entry& entry = piece_.entries[number];
      std::uint8_t& body = entry.loads.linked_bodies[axis];
      body = previous != nullptr && previous->face == link.face ? std::min(body, link.body) : link.body;
      entry.drags[axis] += link.drag;
      note_reach(link.body, link.face);
      if (setup_.physics.materials[link.body].slides())
        piece_.pulls.push_back({number, axis, link.body, point_on_face(grid_, axis, link.face), link.pull});
      previous = &link;
    }
  }

  /// The lines along each axis measure the whole gap between the staircase and the surface. So each takes the
  /// square of its cosine, and those add up to 1.
  void add_closed_faces(int axis) {
    std::vector<SurfaceRay> rays;
    within_walls(grid_, box_).for_each_cell([&](const Index3& cell) {
      for (int side = 0; side < side_count && !closed_.is_solid(cell); ++side) {
        if (closed_.is_closed(axis, face_of(cell, axis, side)))
          rays.push_back({cell, grid_.centre(cell), axis, side});
      }
    });
    const std::vector<std::optional<SurfaceHit>> hits = first_hits(closed_.shapes(), rays);
    const std::vector<double> cosines = cosines_at(closed_.shapes(), rays, hits);
    for (std::size_t i = 0; i < rays.size(); ++i) {
      const Index3& cell = rays[i].cell;
      const int side = rays[i].side;
      flow::SurfaceBodies& loads = piece_.entries[entry_of(cell)].loads;
      loads.face_bodies[axis][side] = closed_.body_on(axis, face_of(cell, axis, side));
      note_reach(loads.face_bodies[axis][side], cell);
      const double beyond = hits[i] ? hits[i]->distance / grid_.width(axis, cell[axis]) - 0.5 : 0;
      loads.excesses[axis][side] = static_cast<float>(cosines[i] * cosines[i] * beyond);
    }
  }

  /// Only a closed face that the fluid's equations read gets its body's velocity.
  void add_sliding(int axis, const Index3& face) {
    if (!closed_.is_closed(axis, face) || !setup_.physics.materials[closed_.body_on(axis, face)].slides())
      return;
    const std::array beside{fluid_at(shifted(face, axis, -1)), fluid_at(face)};
    const bool is_wetted = beside[lower_side] || beside[upper_side];
    if (!is_wetted && !is_beside_open_face(axis, face)) return;
    piece_.pulls.push_back({entry_of(face), axis, closed_.body_on(axis, face),
                            point_on_face(grid_, axis, face), 1, true,
                            grid_.face_area(axis, face, lower_side), beside});
    if (is_wetted) add_passages_around(axis, face);
  }

  std::optional<Index> fluid_at(const Index3& cell) const {
    if (within_walls(grid_, Box::of_cell(cell)).empty() || closed_.is_solid(cell)) return {};
    return global_index(grid_.image(cell), grid_.cells);
  }

  /// Three other faces meet at each of a face's edges.
  void add_passages_around(int axis, const Index3& face) {
    for (const Index3& cell : {shifted(face, axis, -1), face}) {
      if (const std::optional<Index> own = fluid_at(cell)) piece_.passages.push_back({*own, *own});
    }
    for (int across = 0; across < grid_.dimensions; ++across) {
      for (int side = 0; side < side_count && across != axis; ++side) {
        add_passage(across, face_of(face, across, side));
        add_passage(across, face_of(shifted(face, axis, -1), across, side));
        add_passage(axis, shifted(face, across, outward(side)));
      }
    }
  }

  void add_passage(int axis, const Index3& face) {
    const std::optional<Index> below = fluid_at(shifted(face, axis, -1));
    const std::optional<Index> above = fluid_at(face);
    if (below && above && !closed_.is_closed(axis, face)) piece_.passages.push_back({*below, *above});
  }

  bool is_beside_open_face(int axis, const Index3& face) const {
    for (int across = 0; across < grid_.dimensions; ++across) {
      for (const Index step : {-1, 1}) {
        if (across != axis && !closed_.is_closed(axis, shifted(face, across, step))) return true;
      }
    }
    return false;
  }

  const ClosedFaces& closed_;
  const Case& setup_;
  const Grid& grid_;
  Box box_;
  std::vector<std::optional<std::size_t>> numbers_;  ///< Of each cell's entry.
  std::map<MaterialNumber, Box> reaches_;
  SurfacePiece piece_;
};

}  // namespace

SurfacePiece SurfacePiece::of(const ClosedFaces& closed, const Box& box) {
  return closed.has_any() && !box.empty() ? SurfacePieceBuilder(closed, box).build() : SurfacePiece();
}

}  // namespace halocline
