#include "physics/walls/wall_sampler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/input/field_sampler.hpp"

namespace halocline {

void WallSampler::prepare(const WallPart* part, std::span<const WallFace> faces,
                          std::span<const double> times) {
  if (part == nullptr) {
    throw error_at(*std::ranges::min_element(faces, {}, &WallFace::slot), times.front(),
                   "no part matches; end the list with one that has no 'where'");
  }
  faces_ = faces;
  times_ = times;
  const bool needs_points =
      part->datum.inputs().contains_position() || part->transfer.inputs().contains_position();
  const std::span<const Point> points = needs_points ? survey_.points_of(faces) : std::span<const Point>();
  datum_.prepare(part->datum, points, times);
  transfer_.prepare(part->transfer, points, times);
}

InputError WallSampler::error_at(const WallFace& face, double time, const std::string& problem) const {
  const std::string position = describe_position(setup_.grid, survey_.places().point_of(face.index).position);
  const std::string moment = wall_.changes_in_time() ? fmt::format(" and t = {:g}", time) : "";
  return setup_.keys.error(wall_.key(), fmt::format("at {}{}, {}", position, moment, problem));
}

void WallSampler::refuse(const WallFace& face, double time, const WallData& data) const {
  if (!std::isfinite(data.datum)) throw error_at(face, time, "the wall's data are not finite");
  throw error_at(face, time,
                 fmt::format("the transfer must be finite and not negative, but is {:g}", data.transfer));
}

}  // namespace halocline
