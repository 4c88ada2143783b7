#include "shapes/outline.hpp"

#include <cmath>
#include <limits>

namespace halocline::shapes {

OutlineDraft::OutlineDraft(std::span<const Vector2> corners) {
  // The direction of a shorter edge could not be scaled to a length of one.
  constexpr double shortest_edge_squared = std::numeric_limits<double>::min();
  Vector2 longest_edge{};
  for (std::size_t first = 0; first < corners.size(); first += corner_count) {
    for (int corner = 0; corner < corner_count; ++corner) {
      const Vector2& from = corners[first + corner];
      const Vector2& to = corners[first + next_corner(corner)];
      const Vector2 edge{to[0] - from[0], to[1] - from[1]};
      const double squared = edge[0] * edge[0] + edge[1] * edge[1];
      if (squared <= longest_edge_squared_) continue;
      longest_edge_squared_ = squared;
      longest_edge = edge;
    }
  }
  if (longest_edge_squared_ > shortest_edge_squared) {
    const double size = std::sqrt(longest_edge_squared_);
    direction_ = {longest_edge[0] / size, longest_edge[1] / size};
  }
  for (const Vector2& corner : corners) {
    upright_[0].include(corner[0]);
    upright_[1].include(corner[1]);
    include_in_slanted(corner);
  }
}

OutlineDraft::OutlineDraft(const OutlineDraft& first, const OutlineDraft& second) {
  const bool first_leads = first.longest_edge_squared_ >= second.longest_edge_squared_;
  *this = first_leads ? first : second;
  const OutlineDraft& other = first_leads ? second : first;
  for (std::size_t coordinate = 0; coordinate < upright_.size(); ++coordinate) {
    upright_[coordinate].include(other.upright_[coordinate].lower);
    upright_[coordinate].include(other.upright_[coordinate].upper);
  }
  const auto [cosine, sine] = other.direction_;
  for (const double along : {other.along_.lower, other.along_.upper})
    for (const double across : {other.across_.lower, other.across_.upper})
      include_in_slanted({along * cosine - across * sine, along * sine + across * cosine});
}

Outline OutlineDraft::finish() const {
  constexpr double margin = 2.0 * std::numeric_limits<float>::epsilon();
  const auto below = [](const Range& range) { return static_cast<float>(range.lower - margin); };
  const auto above = [](const Range& range) { return static_cast<float>(range.upper + margin); };
  return {.lower = {below(upright_[0]), below(upright_[1])},
          .upper = {above(upright_[0]), above(upright_[1])},
          .across = {static_cast<float>(-direction_[1]), static_cast<float>(direction_[0])},
          .strip_lower = below(across_),
          .strip_upper = above(across_)};
}

void OutlineDraft::include_in_slanted(const Vector2& point) {
  along_.include(point[0] * direction_[0] + point[1] * direction_[1]);
  across_.include(point[1] * direction_[0] - point[0] * direction_[1]);
}

}  // namespace halocline::shapes
