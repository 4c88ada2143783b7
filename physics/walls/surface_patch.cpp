#include "physics/walls/surface_patch.hpp"

#include <cmath>

#include "physics/materials/crossings.hpp"
#include "physics/pieces.hpp"

namespace halocline {
namespace {

struct SurfaceFace {
  const Wall* surface;
  WallFace face;
  SurfaceLink link;
};

/// Along a radius the area changes, which matters around a thin pipe.
double equivalent_distance(const Grid& grid, const Crossing& crossing) {
  const double radius = crossing.position[0];
  if (!grid.is_radial(crossing.axis) || radius <= 0) return crossing.distance;
  return radius * std::abs(std::log1p(-outward(crossing.side) * crossing.distance / radius));
}

std::vector<SurfaceFace> surface_faces_in(const Medium& medium, const Box& piece) {
  const Case& setup = medium.setup();
  const Grid& grid = setup.grid;
  const MaterialMap materials = medium.shapes().map(piece.grown(one_layer(grid)));
  const std::vector<Crossing> crossings = find_open_surfaces(medium.shapes(), materials, piece);
  std::vector<SurfaceFace> faces;
  for (int axis = 0; axis < grid.dimensions && !crossings.empty(); ++axis) {
    const HostField conductivity = medium.sample(conductivity_along(axis), materials);
    for (const Crossing& crossing : crossings) {
      if (crossing.axis != axis) continue;
      const double k = conductivity[crossing.cell];
      const double area = grid.section_area(axis, crossing.cell, crossing.position[axis]);
      const double section = grid.section_area(axis, crossing.cell, grid.centre(axis, crossing.cell[axis]));
      faces.push_back(
          {&setup.physics.materials[crossing.beyond].surface.value(),
           {.index = FacePlaces::index_on_surface(grid, crossing.position),
            .conductance = k / (2 * equivalent_distance(grid, crossing)),
            .area_share = crossing.cosine},
           {crossing.cell, axis, crossing.side, crossing.distance, equivalent_distance(grid, crossing), area,
            section, 2 * (k / grid.width(axis, crossing.cell[axis]))}});
    }
  }
  return faces;
}

}  // namespace

std::vector<SurfacePatch> surface_patches(const Medium& medium, const Box& box) {
  const std::vector<const Wall*> surfaces = medium.setup().physics.open_surfaces();
  if (surfaces.empty()) return {};
  const std::vector<std::vector<SurfaceFace>> of_pieces =
      map_in_parallel(pieces_of(box), [&](const Box& piece) { return surface_faces_in(medium, piece); });
  std::vector<SurfacePatch> patches;
  for (const Wall* surface : surfaces) {
    std::vector<WallFace> faces;
    std::vector<SurfaceLink> links;
    for (const std::vector<SurfaceFace>& of_piece : of_pieces) {
      for (const SurfaceFace& one : of_piece) {
        if (one.surface != surface) continue;
        faces.push_back(one.face);
        links.push_back(one.link);
      }
    }
    patches.emplace_back(medium.setup(), *surface, std::move(faces), std::move(links));
  }
  return patches;
}

}  // namespace halocline
