#include "physics/walls/wall_survey.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/gauss_rule.hpp"

namespace halocline {
namespace {

/// Below this many faces in a box, evaluating all of them is quicker than bounding the box's halves.
constexpr Index few_faces = 64;

/// Such a box is still halved if it would take more pieces than this.
constexpr double few_pieces = 8;

/// Beyond this many candidates, a box is halved to rule some out before any is evaluated on each face.
constexpr std::size_t few_candidates = 4;

/// The volume of a box on a surface may be too large for an integer.
bool holds_more_than(const Box& box, Index count) {
  return std::ranges::max(box.extents()) > count || box.volume() > count;
}

}  // namespace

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
  if (set.only_part() == nullptr) return first_where;
  ExpressionBounds data = bounds_of_data(*set.only_part(), set.box, period);
  if (data.range.width() < negligible_swing_) data.roughness = 0;
  return data;
}

bool WallSurvey::divide(const FaceSet& set, const ExpressionBounds& judged, const Period& period,
                        const Visit& visit) {
  if (set.candidates.empty()) return false;
  const bool is_large = holds_more_than(set.box, few_faces);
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
      is_large ? gauss_rule(judged.roughness).size() > 2 : judged.roughness > few_pieces * most_roughness;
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
    if (std::isnan(where[i]))
      throw InputError(fmt::format("{}: its 'where' is undefined on some faces{}; write it as a comparison",
                                   wall_.describe(part),
                                   part.moves() ? fmt::format(" at t = {:g}", time) : ""));
    if (where[i] != 0) std::swap(faces[covered++], faces[i]);
  }
  return covered;
}

void WallSurvey::narrow_down(FaceSet set, const Period& period, const Visit& visit) {
  judge(set, period);
  Variables inputs;
  for (const Candidate& candidate : set.candidates) {
    if (!candidate.covers_all) inputs.merge(candidate.part->where.inputs());
  }
  const std::optional<int> axis = axis_to_halve(set.box, inputs);
  if (!axis) return visit(std::move(set));
  halve(set, *axis, [&](FaceSet half) { narrow_down(std::move(half), period, visit); });
}

ExpressionBounds WallSurvey::bounds_of(const Expression& expression, const Box& box, const Period& period) {
  Region region;
  region[Variable::t] = {{period.start, period.end}, period.stride};
  const Index3 last{box.upper[0] - 1, box.upper[1] - 1, box.upper[2] - 1};
  const Point low = places_.point_of(box.lower);
  const Point high = places_.point_of(last);
  for (int axis = 0; axis < axis_count; ++axis)
    region[static_cast<Variable>(axis)] = {{low.position[axis], high.position[axis]}};
  region[Variable::cell] = {{low.cell, high.cell}};
  return bounds_(expression, region);
}

double WallSurvey::great_magnitude(const Expression& expression, Box box, Period period) {
  constexpr int halvings_in_time = 6;
  const auto over_period = [&](const Period& half) {
    return bounds_of(expression, box, half).range.magnitude();
  };
  const auto over_box = [&](const Box& half) {
    return bounds_of(expression, half, period).range.magnitude();
  };
  for (int count = 0; count < halvings_in_time; ++count)
    period = std::ranges::max(period.halves(), {}, over_period);
  period = Period::whole(period.middle(), period.middle());
  while (const std::optional<int> axis = axis_to_halve(box, expression.inputs()))
    box = std::ranges::max(box.halves(*axis), {}, over_box);
  return std::isfinite(over_box(box)) ? over_box(box) : 0;
}

std::span<const Point> WallSurvey::points_of(std::span<const WallFace> faces) {
  points_.resize(faces.size());
  std::ranges::transform(faces, points_.begin(),
                         [&](const WallFace& face) { return places_.point_of(face.index); });
  return points_;
}

/// For a transfer, these are the bounds of whichever of its two expressions changes. If both do, the
/// roughness is that of their product, and the range is unknown.
ExpressionBounds WallSurvey::bounds_of_data(const WallPart& part, const Box& box, const Period& period) {
  ExpressionBounds datum = bounds_of(part.datum, box, period);
  if (!has_transfer(part.kind)) return datum;
  const ExpressionBounds transfer = bounds_of(part.transfer, box, period);
  if (!transfer.varies()) return datum;
  if (!datum.varies()) return transfer;
  ExpressionBounds both{bounds::multiply(datum, transfer), {}};
  both.range = Bounds::whole_line;
  if (datum.likely_switch || transfer.likely_switch)
    both.likely_switch = std::min(datum.likely_switch.value_or(1), transfer.likely_switch.value_or(1));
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
  const std::array boxes = set.box.halves(axis);
  const Index middle = boxes[1].lower[axis];
  const auto is_lower = [&](const WallFace& face) { return face.index[axis] < middle; };
  const auto count = static_cast<std::size_t>(std::partition(set.faces.begin(), set.faces.end(), is_lower) -
                                              set.faces.begin());
  if (count > 0) visit({set.faces.first(count), boxes[0], set.candidates});
  if (count < set.faces.size()) visit({set.faces.subspan(count), boxes[1], set.candidates});
}

}  // namespace halocline
