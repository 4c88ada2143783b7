#include "physics/walls/wall_survey.hpp"

#include <algorithm>

#include "core/gauss_rule.hpp"

namespace halocline {
namespace {

/// Below this many faces in a box, evaluating all of them is quicker than bounding the box's halves.
constexpr Index few_faces = 64;

/// Beyond this many candidates, a box is halved to rule some out before any is evaluated on each face.
constexpr std::size_t few_candidates = 4;

}  // namespace

Box WallSurvey::whole_wall() const {
  const Index face = wall_.side == lower_side ? 0 : grid_.cells[wall_.axis];
  return grid_.box().with_range(wall_.axis, face, face + 1);
}

ExpressionBounds WallSurvey::judge(FaceSet& set, const Period& period) {
  ExpressionBounds first_where;
  std::size_t kept = 0;
  for (Candidate candidate : set.candidates) {
    if (!candidate.covers_all) {
      const ExpressionBounds where = bounds_of(candidate.part->where, set.box, period);
      if (where.is_zero()) continue;
      candidate.covers_all = where.excludes_zero();
      if (kept == 0)
        first_where = {bounds::truth(where),
                       where.switches() ? where.rough_in : candidate.part->where.inputs()};
    }
    set.candidates[kept++] = candidate;
    if (candidate.covers_all) break;
  }
  set.candidates.resize(kept);
  return set.only_part() != nullptr ? bounds_of_data(*set.only_part(), set.box, period) : first_where;
}

bool WallSurvey::divide(const FaceSet& set, const ExpressionBounds& judged, const Period& period,
                        const Visit& visit) {
  if (set.candidates.empty()) return false;
  const bool is_large = set.box.volume() > few_faces;
  const std::optional<int> axis = axis_to_halve(set.box, judged.rough_in);
  if (set.only_part() == nullptr && !judged.varies()) {
    if (axis && is_large && set.candidates.size() > few_candidates) {
      halve(set, *axis, visit);
    } else {
      divide_by_first_candidate(set, period.middle(), visit);
    }
    return true;
  }
  if (!axis) return false;
  const bool is_costly =
      judged.roughness > most_roughness || (is_large && gauss_rule(judged.roughness).size() > 2);
  if (!judged.switches() && !(is_costly && has_smoother_faces(set, judged.roughness, period))) return false;
  halve(set, *axis, visit);
  return true;
}

void WallSurvey::divide_by_first_candidate(const FaceSet& set, double time, const Visit& visit) {
  const WallPart* part = set.candidates.front().part;
  const std::size_t covered = move_covered_to_front(*part, set.faces, time);
  if (covered > 0) visit({set.faces.first(covered), set.box, {{part, true}}});
  if (covered < set.faces.size())
    visit({set.faces.subspan(covered), set.box, {set.candidates.begin() + 1, set.candidates.end()}});
}

std::size_t WallSurvey::move_covered_to_front(const WallPart& part, std::span<WallFace> faces, double time) {
  if (faces.empty() || part.covers_whole_wall()) return faces.size();
  const Operand where = values_(part.where, points_of(faces), time);
  std::size_t covered = 0;
  for (Index i = 0; i < std::ssize(faces); ++i) {
    if (where[i] != 0) std::swap(faces[covered++], faces[i]);
  }
  return covered;
}

std::optional<int> WallSurvey::axis_to_halve(const Box& box, const Variables& variables) {
  std::optional<int> longest;
  for (int axis = 0; axis < axis_count; ++axis) {
    if (variables.differs_along(axis) && box.extent(axis) > (longest ? box.extent(*longest) : 1))
      longest = axis;
  }
  return longest;
}

ExpressionBounds WallSurvey::bounds_of(const Expression& expression, const Box& box, const Period& period) {
  Region region;
  region[Variable::t] = {{period.start, period.end}, period.stride};
  const Index3 last{box.upper[0] - 1, box.upper[1] - 1, box.upper[2] - 1};
  for (int axis = 0; axis < axis_count; ++axis)
    region[static_cast<Variable>(axis)] = {{coordinate(axis, box.lower[axis]), coordinate(axis, last[axis])}};
  region[Variable::cell] = {{static_cast<double>(global_index(box.lower, grid_.cells)),
                             static_cast<double>(global_index(last, grid_.cells))}};
  return bounds_(expression, region);
}

std::span<const Point> WallSurvey::points_of(std::span<const WallFace> faces) {
  points_.resize(faces.size());
  std::ranges::transform(faces, points_.begin(), [&](const WallFace& face) {
    return Point{{coordinate(0, face.index[0]), coordinate(1, face.index[1]), coordinate(2, face.index[2])},
                 static_cast<double>(global_index(face.index, grid_.cells))};
  });
  return points_;
}

/// For a transfer, these are the bounds of whichever of its two expressions changes. If both do, the
/// roughness is that of their product, and the range is unknown.
ExpressionBounds WallSurvey::bounds_of_data(const WallPart& part, const Box& box, const Period& period) {
  ExpressionBounds datum = bounds_of(part.datum, box, period);
  if (part.kind != WallKind::transfer) return datum;
  const ExpressionBounds transfer = bounds_of(part.transfer, box, period);
  if (!transfer.varies()) return datum;
  if (!datum.varies()) return transfer;
  ExpressionBounds both{bounds::multiply(datum, transfer), {}};
  both.range = {-Bounds::infinity, Bounds::infinity};
  for (const ExpressionBounds& factor : {datum, transfer}) {
    if (2 * factor.roughness >= both.roughness) both.rough_in.merge(factor.rough_in);
  }
  return both;
}

/// Whether the data are much smoother at the box's first, middle or last face than its bounds say. If they
/// are not, as in a travelling wave, smaller boxes would gain nothing.
bool WallSurvey::has_smoother_faces(const FaceSet& set, double roughness, const Period& period) {
  return std::ranges::any_of(std::array{0, 1, 2}, [&](int halves) {
    Index3 face = set.box.lower;
    for (int axis = 0; axis < axis_count; ++axis) face[axis] += (set.box.extent(axis) - 1) * halves / 2;
    return 4 * bounds_of_data(*set.only_part(), Box::of_cell(face), period).roughness < roughness;
  });
}

void WallSurvey::halve(const FaceSet& set, int axis, const Visit& visit) {
  const Index middle = set.box.lower[axis] + set.box.extent(axis) / 2;
  const auto upper =
      std::ranges::partition(set.faces, [&](const WallFace& face) { return face.index[axis] < middle; });
  const std::span lower = set.faces.first(set.faces.size() - upper.size());
  if (!lower.empty()) visit({lower, set.box.with_range(axis, set.box.lower[axis], middle), set.candidates});
  if (!upper.empty())
    visit({set.faces.last(upper.size()), set.box.with_range(axis, middle, set.box.upper[axis]),
           set.candidates});
}

double WallSurvey::coordinate(int axis, Index index) const {
  return axis == wall_.axis ? grid_.edge(axis, index) : grid_.centre(axis, index);
}

}  // namespace halocline
