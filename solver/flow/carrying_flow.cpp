#include "solver/flow/carrying_flow.hpp"

namespace halocline {

/// Along a periodic axis with a single block, the last face is the first. A target with room for both gets a
/// copy.
void CarryingFlow::set_coefficients(const Velocity& first, const Velocity& second, double capacity,
                                    const std::array<FieldView, axis_count>& targets) {
  FlowSpace& space = equations_.space();
  const Subdomain& subdomain = space.subdomain();
  const Grid& grid = setup_.grid;
  if (setup_.physics.has_sliding_body()) renew_bypass(first, second);
  const Box& stored = targets[0].box;
  Box faces = subdomain.owned();
  std::vector<BoxCopy> last_faces;
  flow::Carrying carrying{.cells = {},
                          .grid = space.grid(),
                          .velocities = {first.values(), second.values()},
                          .bypass = bypass_ ? bypass_->values() : flow::Components{},
                          .factors = {},
                          .targets = {},
                          .shift = space.shift_to(stored)};
  for (int axis = 0; axis < space.dimensions(); ++axis) {
    const FieldView& target = targets[axis];
    carrying.factors[axis] = grid.varies_along(axis) ? capacity / grid.spacing(axis) : 0;
    carrying.targets[axis] = strided_values(target);
    const Index end = grid.cells[axis];
    if (grid.walled[axis] || subdomain.layout().margin(1)[axis] > 0) {
      ++faces.upper[axis];
    } else if (stored.upper[axis] > end) {
      last_faces.push_back(
          {target.moved(shifted({}, axis, end)), target, subdomain.owned().with_range(axis, end, end + 1)});
    }
  }
  carrying.cells = space.cells_of(faces.intersection(stored));
  space.run(carrying);
  if (!last_faces.empty()) subdomain.backend().fields().copy(last_faces);
}

HostField CarryingFlow::inward_velocity(const FlowPatch& patch, const Velocity& first, const Velocity& second,
                                        double capacity) const {
  const FlowWalls& walls = equations_.walls();
  HostField inflow = walls.inward_velocity(patch, first);
  std::ranges::transform(inflow.values(), walls.inward_velocity(patch, second).values(),
                         inflow.values().begin(),
                         [&](double one, double other) { return capacity * (one + other) / 2; });
  if (bypass_) {
    std::ranges::transform(inflow.values(), walls.inward_velocity(patch, *bypass_).values(),
                           inflow.values().begin(),
                           [&](double whole, double bypassing) { return whole - capacity * bypassing; });
  }
  return inflow;
}

/// The margin makes this an upper bound, since Maxima rounds its values down.
double CarryingFlow::rate(const FlowState& from, const FlowState& to) const {
  constexpr double margin = 1.001;
  return margin * ((from.maxima[flow::Maxima::carrying_rate] + to.maxima[flow::Maxima::carrying_rate]) / 2 +
                   bypass_rate_);
}

void CarryingFlow::renew_bypass(const Velocity& first, const Velocity& second) {
  if (bypass_ && !setup_.physics.sliding_changes()) return;
  FlowSpace& space = equations_.space();
  Velocity& bypass = bypass_ ? *bypass_ : bypass_.emplace(space.borrow_velocity());
  space.blend(bypass, first, second, {.factor = 0}, {});
  const double speed = space.survey(bypass, bypass)[flow::Maxima::speed];
  Velocity spare = space.borrow_velocity();
  equations_.projector().project(bypass, spare,
                                 {.walls = equations_.walls().at(0).tables, .least_speed = speed});
  space.blend(spare, bypass, bypass, {}, {.factor = 0});
  bypass_rate_ = space.survey(spare, spare)[flow::Maxima::carrying_rate];
}

}  // namespace halocline
