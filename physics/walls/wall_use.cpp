#include "physics/walls/wall_use.hpp"

#include <algorithm>

#include "core/tiling.hpp"
#include "physics/walls/wall_patch.hpp"

namespace halocline {
namespace {

constexpr std::size_t sums_per_part = 5;

/// Any condition acts by conduction. A flow lets a value act where it enters, and a total flux where it
/// crosses.
bool is_open(WallKind kind, double conductance, double inflow) {
  return conductance > 0 || (kind == WallKind::value && inflow > 0) ||
         (kind == WallKind::total_flux && inflow != 0);
}

/// A part that may apply to a face, and its OfPart::strength there.
struct Claim {
  const WallPart* part = nullptr;
  double strength = 0;
};

/// For each of a patch's slots.
std::vector<std::vector<Claim>> claims_on(const Case& setup, const WallPatch& patch) {
  std::vector<double> times = telling_times(setup, patch.wall());
  times.push_back(0);
  WallSurvey survey(setup.grid, patch.wall());
  PointEvaluator evaluator;
  std::vector<std::vector<Claim>> claims(patch.count());
  const auto add_claims = [&](const WallPart& part, std::span<const WallFace> faces) {
    for (const WallFace& face : faces) claims[face.slot].push_back({&part});
    if (part.kind == WallKind::value) return;
    evaluator.prepare(part.kind == WallKind::transfer ? part.transfer : part.datum, survey.points_of(faces),
                      times);
    for (Index number = 0; number < std::ssize(times); ++number) {
      const Operand values = evaluator.at(number);
      for (Index i = 0; i < std::ssize(faces); ++i)
        claims[faces[i].slot].back().strength += std::isfinite(values[i]) ? std::abs(values[i]) : 0;
    }
  };
  patch.visit_parts(Period::whole(0, setup.end.time.value_or(std::numeric_limits<double>::max())),
                    add_claims);
  return claims;
}

void add_patch(const Case& setup, const Medium& medium, const WallPatch& patch,
               std::vector<WallUse::OfPart>& of_parts) {
  const Wall& wall = patch.wall();
  const std::vector<std::vector<Claim>> claims = claims_on(setup, patch);
  const HostField inflow = wall_inflow(medium, wall, patch.layer());
  const HostField capacity = medium.heat_capacity(patch.layer());
  patch.layer().for_each_cell([&](const Index3& cell) {
    for (const auto& [part, strength] : claims[patch.index_of(cell)]) {
      WallUse::OfPart& use = of_parts[part - wall.parts.data()];
      use.faces += 1;
      use.strength += strength;
      if (is_open(part->kind, patch.face(cell).conductance, inflow[cell])) {
        use.open_faces += 1;
        use.open_strength += strength;
      }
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
    for (const OfPart& use : of_parts)
      sums_.insert(sums_.end(), {use.faces, use.open_faces, use.strength, use.open_strength, use.inflow});
  }
}

WallUse::OfPart WallUse::of_part(std::size_t number) const {
  const std::size_t first = sums_per_part * number;
  return {sums_[first], sums_[first + 1], sums_[first + 2], sums_[first + 3], sums_[first + 4]};
}

std::vector<double> telling_times(const Case& setup, const Wall& wall) {
  constexpr std::size_t most_times = 8;
  if (!wall.changes_in_time() || !setup.end.time) return {};
  const double end = *setup.end.time;
  std::vector times{0.3 * end, 0.6 * end, end};
  const Lattice faces = Lattice::of_wall(setup.grid, wall.axis, wall.side);
  const Lattice::Extent extent = faces.extent(faces.box());
  for (const WallPart& part : wall.parts) {
    for (const Expression* expression : {&part.where, &part.datum, &part.transfer}) {
      if (times.size() == most_times || !expression->inputs().contains(Variable::t)) continue;
      // The bounds also point to where the data are undefined, which is for the run to report if it gets
      // there.
      const double peak = time_of_greatest_change(*expression, faces.region(extent, {}), end);
      if (!BoundsEvaluator()(*expression, faces.region(extent, {peak, peak})).may_be_nan())
        times.push_back(peak);
    }
  }
  return times;
}

}  // namespace halocline
