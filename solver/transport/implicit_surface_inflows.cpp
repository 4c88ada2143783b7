#include "solver/transport/implicit_surface_inflows.hpp"

#include <algorithm>

#include "kernels/fields/cell_reader.hpp"
#include "kernels/transport/surface_terms.hpp"

namespace halocline {
namespace {

/// A face of a surface, beside one of the block's own cells.
struct OwnSurfaceFace {
  std::size_t surface;
  Index slot;
  const SurfaceLink* link;
  WallClosure<double> closure;
  double conductance;
  double share_taken_back = 0;  ///< Of the cell's net gain.
};

/// A cell's faces follow each other, in the same order on any rank.
std::vector<OwnSurfaceFace> own_surface_faces(Walls& walls, const Box& owned, double time) {
  const std::span closures = std::span(walls.closures(time)).last(walls.surfaces().size());
  std::vector<OwnSurfaceFace> faces;
  for (std::size_t surface = 0; surface < closures.size(); ++surface) {
    const SurfacePatch& patch = walls.surfaces()[surface];
    for (Index slot = 0; slot < patch.count(); ++slot) {
      if (const SurfaceLink& link = patch.links()[slot]; owned.contains(link.cell))
        faces.push_back({surface, slot, &link, closures[surface][slot], patch.conductance(slot)});
    }
  }
  std::ranges::sort(faces, {}, [](const OwnSurfaceFace& face) { return face.link->place_in_order(); });
  return faces;
}

void share_out_gain(std::span<OwnSurfaceFace> of_one_cell) {
  double conductance = 0;
  double of_walls = 0;
  for (const OwnSurfaceFace& face : of_one_cell) {
    conductance += face.conductance * face.closure.weight;
    of_walls += face.link->conductance_of_wall();
  }
  const double taken_back = 1 - slowing_factor(conductance, pinning_ratio * of_walls);
  if (taken_back == 0) return;
  for (OwnSurfaceFace& face : of_one_cell)
    face.share_taken_back = taken_back * face.conductance * face.closure.weight / conductance;
}

/// Returns whether any cell is pinned.
bool share_out_gains(std::vector<OwnSurfaceFace>& faces) {
  for (auto first = faces.begin(); first != faces.end();) {
    const auto end = std::find_if(
        first, faces.end(), [&](const OwnSurfaceFace& face) { return face.link->cell != first->link->cell; });
    share_out_gain({first, end});
    first = end;
  }
  return std::ranges::any_of(faces, [](const OwnSurfaceFace& face) { return face.share_taken_back > 0; });
}

}  // namespace

SurfaceInflows implicit_surface_inflows(Subdomain& subdomain, Walls& walls, Conduction& conduction,
                                        const FieldView& u, double time,
                                        const std::function<FieldView()>& find_flow_rates) {
  if (walls.surfaces().empty()) return {};
  std::vector<OwnSurfaceFace> faces = own_surface_faces(walls, subdomain.owned(), time);
  std::vector<Index3> cells(faces.size());
  std::ranges::transform(faces, cells.begin(), [](const OwnSurfaceFace& face) { return face.link->cell; });
  CellReader reader(subdomain.backend(), cells);

  SurfaceInflows inflows;
  for (const SurfacePatch& patch : walls.surfaces()) inflows.emplace_back(patch.count());
  for (auto face = faces.begin(); const double value : reader.read(u)) {
    inflows[face->surface][face->slot] = face->conductance * face->closure.jump(value);
    ++face;
  }
  if (!subdomain.communicator().any(share_out_gains(faces))) return inflows;

  const FieldView gains = conduction.find_gains(u, time, find_flow_rates ? find_flow_rates() : FieldView{});
  for (auto face = faces.begin(); const double gain : reader.read(gains)) {
    inflows[face->surface][face->slot] -= face->share_taken_back * gain * subdomain.grid().mean_cell_volume();
    ++face;
  }
  return inflows;
}

}  // namespace halocline
