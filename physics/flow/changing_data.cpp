#include "physics/flow/changing_data.hpp"

#include "physics/lattice.hpp"

namespace halocline {

ChangingData::ChangingData(const Case& setup) : density_(setup.flow.value().density) {
  const auto add = [&](Datum datum) {
    if (!datum.expression.inputs().contains(Variable::t)) return;
    if (datum.expression.inputs().contains_position()) datum.proxies = proxies_of(datum);
    data_.push_back(std::move(datum));
  };
  for (const FlowWall& wall : setup.flow->walls) {
    const Region region = Lattice::of_wall(setup.grid, wall.axis, wall.side).whole_region();
    for (int axis = 0; axis < setup.grid.dimensions; ++axis)
      add({wall.over_parts([&](const FlowWallPart& part) { return part.velocity[axis]; }), region,
           Quantity::wall_velocity, axis});
    add({wall.over_parts([](const FlowWallPart& part) { return part.pressure; }), region, Quantity::pressure,
         wall.axis});
  }
  for (const Material& body : setup.physics.materials) {
    for (int axis = 0; axis < std::ssize(body.velocity); ++axis)
      add({body.velocity[axis], Lattice(setup.grid, {}).whole_region(), Quantity::wall_velocity, axis});
  }
  for (int axis = 0; axis < setup.grid.dimensions; ++axis)
    add({setup.flow->force[axis], Lattice(setup.grid, {}).whole_region(), Quantity::force, axis});
}

ChangingData::Changes ChangingData::changes_in(const Range& period) const {
  Changes changes;
  for (const Datum& datum : data_) {
    const double change = bounds_of(datum, period).change();
    if (!std::isfinite(change)) continue;
    if (datum.quantity == Quantity::pressure) {
      changes.pressure += change / density_;
    } else {
      double& greatest =
          (datum.quantity == Quantity::force ? changes.force : changes.wall_velocity)[datum.axis];
      greatest = std::max(greatest, change);
    }
  }
  return changes;
}

ChangingData::Smoothness ChangingData::smoothness_in(const Range& step, double horizon, double share) const {
  Smoothness worst = Smoothness::straight;
  visit_without_moving_edges(step, [&](const Datum& datum, const Bounds& bounds) {
    double size = size_of(datum, {0, horizon});
    if (!std::isfinite(size)) size = bounds.range.magnitude();
    if (worst != Smoothness::curved && bounds.change() * std::min(bounds.roughness, 1.0) > share * size)
      worst = bounds.switches() ? Smoothness::switching : Smoothness::curved;
  });
  return worst;
}

bool ChangingData::has_pulse_in(const Range& period, double share) const {
  bool is_found = false;
  visit_without_moving_edges(period, [&](const Datum& datum, const Bounds& bounds) {
    if (!bounds.switches()) return;
    Range at_ends = bounds_of(datum, {period.lowest, period.lowest}).range;
    at_ends.merge(bounds_of(datum, {period.highest, period.highest}).range);
    is_found =
        is_found || bounds.range.width() - at_ends.width() > share * size_of(datum, {0, period.highest});
  });
  return is_found;
}

bool ChangingData::may_change(const Range& period, double share) const {
  return period.width() > 0 && std::ranges::any_of(data_, [&](const Datum& datum) {
           const double size = size_of(datum, {0, period.lowest});
           return bounds_of(datum, period).change() > (std::isfinite(size) ? share * size : 0);
         });
}

/// The bounds also point to where the data are undefined, which is for the run to report if it gets there.
std::vector<double> ChangingData::times_to_check(double end) const {
  if (empty()) return {};
  std::vector times{0.3 * end, 0.6 * end, end};
  for (const Datum& datum : data_) {
    if (datum.quantity == Quantity::force) continue;
    const double peak = time_of_greatest_change(datum.expression, datum.region, end);
    if (!bounds_of(datum, {peak, peak}).may_be_nan()) times.insert(times.begin(), peak);
  }
  return times;
}

ExpressionBounds ChangingData::bounds_of(const Datum& datum, const Range& period) {
  Region region = datum.region;
  region[Variable::t] = {period, period.width()};
  return BoundsEvaluator()(datum.expression, region);
}

/// The offset of a pressure drives nothing, and that of a force may be hydrostatic.
double ChangingData::size_of(const Datum& datum, const Range& period) {
  const Range range = bounds_of(datum, period).range;
  return datum.quantity == Quantity::wall_velocity ? range.magnitude() : range.width();
}

/// Its factors in time, and itself at a few fixed places.
std::vector<ChangingData::Datum> ChangingData::proxies_of(const Datum& datum) {
  constexpr int places = 8;
  std::vector<Datum> proxies;
  for (Expression& part : functions_of_time_in(datum.expression))
    proxies.push_back({std::move(part), datum.region, datum.quantity, datum.axis});
  for (int place = 1; place <= places; ++place) {
    Region& region = proxies.emplace_back(datum).region;
    for (const auto& [axis, prime] : {std::pair{Variable::x, 2}, {Variable::y, 3}, {Variable::z, 5}}) {
      const Range whole = region[axis].range;
      region[axis] = Bounds::of(whole.lowest + std::fmod(place * std::sqrt(prime), 1) * whole.width());
    }
  }
  return proxies;
}

/// Visits the data that vary within a period. An edge that moves switches somewhere in every step, however
/// short, so proxies take the place of such a datum.
void ChangingData::visit_without_moving_edges(
    const Range& period, const std::function<void(const Datum&, const Bounds&)>& visit) const {
  for (const Datum& datum : data_) {
    const ExpressionBounds bounds = bounds_of(datum, period);
    if (!bounds.varies()) continue;
    if (!bounds.switches() || !bounds.rough_in.contains_position()) {
      visit(datum, bounds);
      continue;
    }
    for (const Datum& proxy : datum.proxies) {
      if (const Bounds own = bounds_of(proxy, period); own.varies()) visit(proxy, own);
    }
  }
}

}  // namespace halocline
