#include "physics/walls/step_mean.hpp"

#include <algorithm>

namespace halocline {
namespace {

/// A face that neither conducts nor has a flow passes nothing, but its ghost still follows the wall.
double effective_conductance(const WallFace& face) {
  return face.conductance == 0 && face.inflow == 0 ? 1 : face.conductance;
}

}  // namespace

void StepMean::add(const WallFace& face, const WallClosure<double>& closure, double share, double offset) {
  const bool is_flux = closure.kind == WallKind::flux;
  flux_.add(is_flux ? closure.datum : 0, share, offset);
  if (is_flux) return;
  weight_ += share * closure.weight;
  carried_share_ += share * closure.carried_share;
  const double strength = effective_conductance(face) * closure.weight + face.inflow * closure.carried_share;
  target_.add(closure.datum, share * strength, offset);
}

WallClosure<double> StepMean::closure(const WallFace& face) const {
  // A flux is folded into the target's datum. With a target that acts for only a sliver of the step, that
  // datum could overflow, and the target is dropped.
  constexpr double greatest_factor = 1e12;
  const double factor = flux_.weight() * effective_conductance(face) / target_.weight();
  const bool has_flux = flux_.mean() != 0 || flux_.slope() != 0;
  if (target_.weight() == 0 || (has_flux && std::abs(factor) > greatest_factor))
    return {.kind = WallKind::flux, .datum = flux_.mean(), .slope = flux_.slope()};
  return {.kind = weight_ > 0 ? WallKind::transfer : WallKind::total_flux,
          .carried_share = static_cast<float>(carried_share_ / flux_.weight()),
          .weight = weight_ / flux_.weight(),
          .datum = target_.mean() + (has_flux ? factor * flux_.mean() : 0),
          .slope = target_.slope() + (has_flux ? factor * flux_.slope() : 0)};
}

void StepMean::Line::add(double datum, double weight, double offset) {
  if (weight == 0) return;

  range_.add(datum);
  weight_ += weight;
  weight_moment_ += weight * offset;
  sum_ += weight * datum;
  moment_ += weight * offset * datum;
}

/// The clamp keeps constant data exact.
double StepMean::Line::mean() const {
  return weight_ == 0 ? 0 : std::clamp(sum_ / weight_, range_.lowest, range_.highest);
}

double StepMean::Line::slope() const {
  if (weight_ == 0) return 0;
  const double room = std::max(std::min(range_.highest - mean(), mean() - range_.lowest), 0.0);
  return std::clamp(12 * (moment_ - mean() * weight_moment_) / weight_, -2 * room, 2 * room);
}

}  // namespace halocline
