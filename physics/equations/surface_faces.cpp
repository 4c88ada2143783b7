#include "physics/equations/surface_faces.hpp"

#include <map>

namespace halocline {

SurfaceFaces::SurfaceFaces(const Grid& grid, const std::vector<SurfacePatch>& patches, const Box& stored)
    : stored_(stored) {
  for (const SurfacePatch& patch : patches) {
    const FacePlaces places(grid, patch.wall());
    for (const WallFace& face : patch.faces())
      faces_.push_back({patch.links()[face.slot], places.point_of(face.index), face.area_share});
    starts_.push_back(count());
  }
  std::map<Index, Cell> by_place;
  for (Index number = 0; number < count(); ++number) {
    const SurfaceLink& link = faces_[number].link;
    const auto [cell, is_new] = by_place.try_emplace(stored.offset_of(link.cell), Cell{link.cell, {}});
    if (is_new) cell->second.faces.fill(count());
    cell->second.faces.at(link.axis * side_count + link.side) = number;
  }
  for (const auto& entry : by_place) cells_.push_back(entry.second);
}

double SurfaceFaces::place_of(const Index3& cell, const VaryingAxes& varies) const {
  const auto within = [&](int axis) { return static_cast<int>(cell[axis] - stored_.lower[axis]); };
  const formula::ArrayLayout layout{static_cast<int>(stored_.extent(0)), static_cast<int>(stored_.extent(1))};
  return static_cast<double>(
      layout.place(varies[0], varies[1], varies[2], {within(0), within(1), within(2)}));
}

}  // namespace halocline
