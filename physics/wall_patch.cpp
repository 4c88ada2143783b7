#include "physics/wall_patch.hpp"

#include <fmt/format.h>

#include <numbers>

namespace halocline {

/// One WallPart's expressions, evaluated on the wall's faces. Each pair holds the values at the earlier and
/// the later Gauss point of a time step.
struct WallPatch::PartData {
  WallKind kind;
  HostField where;
  std::array<HostField, 2> datum;
  std::array<HostField, 2> transfer;
};

WallPatch::WallPatch(const Case& setup, const Medium& medium, const Wall& wall, const Box& box)
    : setup_(setup), wall_(wall), layer_(layer_of(setup.grid, wall, box)), distinct_(layer_) {
  const FieldInput& conductivity = setup.physics.conductivity;
  Index stride = 1;
  for (int axis = 0; axis < axis_count; ++axis) {
    const auto differs_by = [&](Variable variable) {
      return conductivity.is_from_file() || conductivity.expression()->inputs().contains(variable) ||
             std::ranges::any_of(wall.parts, [&](const WallPart& part) { return part.depends_on(variable); });
    };
    const bool differs =
        axis != wall.axis && (differs_by(static_cast<Variable>(axis)) || differs_by(Variable::cell));
    if (!differs) distinct_.upper[axis] = distinct_.lower[axis] + 1;
    strides_[axis] = differs ? stride : 0;
    stride *= distinct_.extent(axis);
  }
  conductivity_ = medium.conductivity(distinct_);
}

Box WallPatch::layer_of(const Grid& grid, const Wall& wall, const Box& box) {
  const Index inside = grid.next_to_wall(wall.axis, wall.side);
  return box.intersection(box.with_range(wall.axis, inside, inside + 1));
}

Index WallPatch::index_of(const Index3& cell) const {
  Index index = 0;
  for (int axis = 0; axis < axis_count; ++axis) index += (cell[axis] - layer_.lower[axis]) * strides_[axis];
  return index;
}

bool WallPatch::weights_change() const {
  return std::ranges::any_of(wall_.parts, [](const WallPart& part) {
    return part.where.inputs().contains(Variable::t) || part.transfer.inputs().contains(Variable::t);
  });
}

double WallPatch::conductance(const Index3& cell) const {
  Index3 alike{};
  for (int axis = 0; axis < axis_count; ++axis)
    alike[axis] = strides_[axis] == 0 ? distinct_.lower[axis] : cell[axis];
  return conductivity_[alike] / setup_.grid.spacing(wall_.axis);
}

WallPatch::Closures WallPatch::closures(double time, double length) const {
  std::vector<PartData> parts;
  parts.reserve(wall_.parts.size());
  for (const WallPart& part : wall_.parts) parts.push_back(evaluate(part, time, length));
  Closures closures;
  closures.reserve(count());
  distinct_.for_each_cell([&](const Index3& cell) {
    const Index3 face = face_of(cell, wall_.axis, wall_.side);
    const auto part =
        std::ranges::find_if(parts, [&](const PartData& data) { return data.where[face] != 0; });
    if (part == parts.end())
      throw error_at(cell, time, "no part matches; end the list with one that has no 'where'");
    closures.push_back(closure_of(*part, cell, time));
  });
  return closures;
}

Range WallPatch::values(double time) const {
  Range range;
  for (const WallClosure<double>& closure : closures(time)) {
    if (closure.has_target_value()) range.add(closure.datum);
  }
  return range;
}

WallPatch::PartData WallPatch::evaluate(const WallPart& part, double time, double length) const {
  const auto at_gauss_points = [&](const Expression& expression) -> std::array<HostField, 2> {
    const double offset = length / 2 * std::numbers::inv_sqrt3;
    HostField earlier = evaluate(expression, time - offset);
    return {earlier, length == 0 ? earlier : evaluate(expression, time + offset)};
  };
  PartData data{part.kind, evaluate(part.where, time), at_gauss_points(part.datum), {}};
  if (part.kind == WallKind::transfer) data.transfer = at_gauss_points(part.transfer);
  return data;
}

HostField WallPatch::evaluate(const Expression& expression, double time) const {
  const Stagger stagger = stagger_of(faces_normal_to(wall_.axis));
  const Box faces = distinct_.faces(wall_.axis, wall_.side);
  if (const std::optional<double> constant = expression.constant())
    return {faces, [&](const Index3&) { return *constant; }};
  return sample_with_images(setup_.grid, faces, stagger, [&](const FieldView& part) {
    cpu::sample(expression, setup_.grid, time, part, stagger);
  });
}

WallClosure<double> WallPatch::closure_of(const PartData& data, const Index3& cell, double time) const {
  const Index3 face = face_of(cell, wall_.axis, wall_.side);
  const double rise = data.datum[1][face] - data.datum[0][face];
  const double datum = data.datum[0][face] + rise / 2;
  // The two Gauss points are 1 / sqrt(3) of a step apart, and the slope is per step.
  const double slope = rise * std::numbers::sqrt3;
  if (!std::isfinite(datum)) throw error_at(cell, time, "the wall's data are not finite");
  if (data.kind == WallKind::value) return {data.kind, WallClosure<double>::value_weight, datum, slope};

  constexpr WallClosure<double> insulated;
  const double conduction = conductance(cell);
  if (data.kind == WallKind::flux)
    return conduction == 0 ? insulated
                           : WallClosure<double>{
                                 .kind = data.kind, .datum = datum / conduction, .slope = slope / conduction};
  const double transfer = (data.transfer[0][face] + data.transfer[1][face]) / 2;
  if (!std::isfinite(transfer) || transfer < 0)
    throw error_at(cell, time,
                   fmt::format("the transfer must be finite and not negative, but is {:g}", transfer));
  if (conduction == 0 || transfer == 0) return insulated;
  return {data.kind, 2 * transfer / (transfer + 2 * conduction), datum, slope};
}

InputError WallPatch::error_at(const Index3& cell, double time, const std::string& problem) const {
  const Stagger stagger = stagger_of(faces_normal_to(wall_.axis));
  return setup_.keys.error(
      wall_.key(), fmt::format("at {}{}, {}",
                               describe_position(setup_.grid, face_of(cell, wall_.axis, wall_.side), stagger),
                               wall_.changes_in_time() ? fmt::format(" and t = {:g}", time) : "", problem));
}

double largest_effect(const WallPatch::Closures& actual, const WallPatch::Closures& assumed, double steps,
                      const Range& range, double amplification) {
  double largest = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    // A wall cannot move its cell past the wall's datum, which limits the factor to 1 / weight.
    const double weight = std::max(actual[i].weight, assumed[i].weight);
    const double factor = weight > 0 ? std::min(amplification, 1 / weight) : amplification;
    for (const double inside : {range.lowest, range.highest}) {
      const double change = actual[i].jump(inside) - assumed[i].after(steps).jump(inside);
      largest = std::max(largest, factor * std::abs(change));
    }
  }
  return largest;
}

std::vector<WallPatch> wall_patches(const Case& setup, const Medium& medium, const Box& box) {
  std::vector<WallPatch> patches;
  for (const Wall& wall : setup.physics.walls) {
    if (!WallPatch::layer_of(setup.grid, wall, box).empty()) patches.emplace_back(setup, medium, wall, box);
  }
  return patches;
}

}  // namespace halocline
