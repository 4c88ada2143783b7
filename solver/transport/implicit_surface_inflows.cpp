#include "solver/transport/implicit_surface_inflows.hpp"

#include <algorithm>

#include "kernels/fields/cell_reader.hpp"
#include "kernels/transport/surface_terms.hpp"
#include "solver/transport/surface_shares.hpp"

namespace halocline {
namespace {

/// A face of a surface, beside one of the block's own cells.
struct OwnSurfaceFace {
  std::size_t surface;
  Index slot;
  const SurfaceLink* link;
  WallClosure<double> closure;
  double conductance;

  double weighted_conductance() const { return conductance * closure.weight; }
};

/// A cell beside a surface.
struct OwnSurfaceCell {
  std::span<const OwnSurfaceFace> faces;
  double share_taken_back;  ///< Of its net gain. It is zero unless the cell is pinned.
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

double share_taken_back(std::span<const OwnSurfaceFace> of_one_cell) {
  double conductance = 0;
  double of_walls = 0;
  for (const OwnSurfaceFace& face : of_one_cell) {
    conductance += face.weighted_conductance();
    of_walls += face.link->conductance_of_wall();
  }
  return 1 - slowing_factor(conductance, pinning_ratio * of_walls);
}

std::vector<OwnSurfaceCell> cells_of(std::span<const OwnSurfaceFace> faces) {
  std::vector<OwnSurfaceCell> cells;
  for (auto first = faces.begin(); first != faces.end();) {
    const auto end = std::find_if(
        first, faces.end(), [&](const OwnSurfaceFace& face) { return face.link->cell != first->link->cell; });
    cells.push_back({{first, end}, share_taken_back({first, end})});
    first = end;
  }
  return cells;
}

}  // namespace

SurfaceInflows implicit_surface_inflows(Subdomain& subdomain, Walls& walls, Conduction& conduction,
                                        const FieldView& u, double time,
                                        const std::function<FieldView()>& find_flow_rates) {
  if (walls.surfaces().empty()) return {};
  const std::vector<OwnSurfaceFace> faces = own_surface_faces(walls, subdomain.owned(), time);
  const std::vector<OwnSurfaceCell> cells = cells_of(faces);
  std::vector<Index3> places(cells.size());
  std::ranges::transform(cells, places.begin(),
                         [](const OwnSurfaceCell& cell) { return cell.faces.front().link->cell; });
  CellReader reader(subdomain.backend(), places);

  SurfaceInflows inflows;
  for (const SurfacePatch& patch : walls.surfaces()) inflows.emplace_back(patch.count());
  const auto inflow = [&](const OwnSurfaceFace& face) -> double& { return inflows[face.surface][face.slot]; };
  for (auto cell = cells.begin(); const double value : reader.read(u)) {
    for (const OwnSurfaceFace& face : cell->faces) inflow(face) = face.conductance * face.closure.jump(value);
    ++cell;
  }
  const auto is_pinned = [](const OwnSurfaceCell& cell) { return cell.share_taken_back > 0; };
  if (!subdomain.communicator().any(std::ranges::any_of(cells, is_pinned))) return inflows;

  const FieldView gains = conduction.find_gains(u, time, find_flow_rates ? find_flow_rates() : FieldView{});
  for (auto cell = cells.begin(); const double gain : reader.read(gains)) {
    take_back_through(cell->faces, cell->share_taken_back * gain * subdomain.grid().mean_cell_volume(),
                      std::mem_fn(&OwnSurfaceFace::weighted_conductance), inflow);
    ++cell;
  }
  return inflows;
}

}  // namespace halocline
