#include "physics/walls/wall_use.hpp"

#include <algorithm>

#include "core/tiling.hpp"
#include "physics/walls/wall_patch.hpp"

namespace halocline {
namespace {

constexpr std::size_t sums_per_part = 3;

/// Any condition acts by conduction. A flow lets a value act where it enters, and a total flux where it
/// crosses.
bool is_open(WallKind kind, double conductance, double inflow) {
  return conductance > 0 || (kind == WallKind::value && inflow > 0) ||
         (kind == WallKind::total_flux && inflow != 0);
}

void add_patch(const Case& setup, const Medium& medium, const WallPatch& patch,
               std::vector<WallUse::OfPart>& of_parts) {
  const Wall& wall = patch.wall();
  std::vector<std::vector<const WallPart*>> parts_by_slot(patch.count());
  patch.visit_parts(Period::whole(0, setup.end.time.value_or(std::numeric_limits<double>::max())),
                    [&](const WallPart& part, std::span<const WallFace> faces) {
                      for (const WallFace& face : faces) parts_by_slot[face.slot].push_back(&part);
                    });
  const HostField inflow = wall_inflow(medium, wall, patch.layer());
  const HostField capacity = medium.heat_capacity(patch.layer());
  patch.layer().for_each_cell([&](const Index3& cell) {
    for (const WallPart* part : parts_by_slot[patch.index_of(cell)]) {
      WallUse::OfPart& use = of_parts[part - wall.parts.data()];
      use.faces += 1;
      use.open_faces += is_open(part->kind, patch.face(cell).conductance, inflow[cell]) ? 1 : 0;
      if (inflow[cell] > 0) use.inflow += inflow[cell] / capacity[cell] * setup.grid.face_area(wall.axis);
    }
  });
}

}  // namespace

WallUse::WallUse(const Case& setup, const Box& box) {
  const Medium medium(setup);
  for (const Wall& wall : setup.physics.walls) {
    std::vector<OfPart> of_parts(wall.parts.size());
    if (const Box layer = WallPatch::layer_of(setup.grid, wall, box); !layer.empty()) {
      for (const Box& slab : cut_into_slabs(layer, 1 << 16))
        add_patch(setup, medium, WallPatch(setup, medium, wall, slab), of_parts);
    }
    for (const OfPart& use : of_parts) sums_.insert(sums_.end(), {use.faces, use.open_faces, use.inflow});
  }
}

WallUse::OfPart WallUse::of_part(std::size_t number) const {
  const std::size_t first = sums_per_part * number;
  return {sums_[first], sums_[first + 1], sums_[first + 2]};
}

std::vector<double> telling_times(const Case& setup, const Wall& wall) {
  constexpr std::size_t most_times = 8;
  if (!wall.changes_in_time() || !setup.end.time) return {};
  const double end = *setup.end.time;
  std::vector times{0.3 * end, 0.6 * end, end};
  const Lattice faces = Lattice::of_wall(setup.grid, wall.axis, wall.side);
  for (const WallPart& part : wall.parts) {
    for (const Expression* expression : {&part.where, &part.datum, &part.transfer}) {
      if (times.size() < most_times && expression->inputs().contains(Variable::t))
        times.push_back(
            time_of_greatest_change(*expression, faces.region(faces.extent(faces.box()), {}), end));
    }
  }
  return times;
}

}  // namespace halocline
