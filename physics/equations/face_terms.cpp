#include "physics/equations/face_terms.hpp"

#include <fmt/format.h>

#include "kernels/fields/void_value.hpp"
#include "physics/bodies.hpp"
#include "physics/cell_measures.hpp"
#include "physics/equations/enthalpy.hpp"
#include "physics/medium_piece.hpp"

namespace halocline {
namespace {

using formula::constant;

/// As series_mean on the host.
Value in_series(const Value& first, const Value& second, const Value& share) {
  return select(equal(first, second), first, first / fma(share, second, (1 - share) * first) * second);
}

/// As limited_face_value.
Value limited(const Value& far_upwind, const Value& upwind, const Value& downwind) {
  const Value ahead = downwind - upwind;
  const Value sign = Value::of(formula::Operation::copysign, {1, ahead});
  const Value behind = sign * (upwind - far_upwind);
  const Value smooth = fma(2, abs(ahead), behind) * (1.0 / 6);
  const Value lesser = select(less(behind, abs(ahead)), behind, abs(ahead));
  const Value least = select(less(smooth, lesser), smooth, lesser);
  return select(less(0, least), fma(sign, least, upwind), upwind);
}

/// For each lower face, a value of the interface that crosses the line between its two centres, if one does.
template <class Plain, class OfInterface>
HostField on_interfaces(const Medium& medium, const Box& box, int axis, const Plain& plain,
                        const OfInterface& of_interface) {
  const MediumPiece piece(medium, box);
  HostField values(box, plain);
  for (const Crossing& interface : piece.interfaces()) {
    if (interface.axis == axis && box.contains(interface.face()))
      values[interface.face()] =
          of_interface(piece, interface) / medium.setup().grid.distance_across(axis, interface.face()[axis]);
  }
  return values;
}

}  // namespace

FaceTerms::FaceTerms(EquationSet& equations, int field, int axis, int side)
    : equations_(equations), field_(field), axis_(axis), side_(side) {}

/// Within a material, both halves conduct as they would at the mean of the two cells' values. A front can
/// then advance into cells whose own conductivity is still zero.
Value FaceTerms::conductance(Checks checks) const {
  const Property property = conductivity_along(axis_);
  if (!physics_.may_change(property)) return steady_conductance();
  const std::array cells{CellMedium::at(equations_, offset_of(-1)), CellMedium::at(equations_, offset_of(0))};
  const Value is_within = physics_.materials.empty() ? 1 : equal(cells[0].material(), cells[1].material());
  const std::array own{cells[0].values(), cells[1].values()};
  std::array<Value, side_count> halves;
  for (const int side : {lower_side, upper_side}) {
    FieldValues values;
    for (int field = 0; field < equations_.count(); ++field)
      values.push_back(select(is_within, (own[0][field] + own[1][field]) * 0.5, own[side][field]));
    halves[side] = cells[side].property(field_, property, values, checks);
  }
  return across_materials(halves[0], halves[1]) * area_over_distance();
}

Value FaceTerms::flow(Checks checks) const {
  if (physics_.is_carried_by_computed_flow) {
    const bool is_weighted = !equations_.has_enthalpy(field_) && physics_.fluid_heat_capacity() != 1;
    return on_face(equations_.computed_flow(axis_)) *
           (is_weighted ? constant(physics_.fluid_heat_capacity()) : 1);
  }
  if (!physics_.flows()) return 0;
  // A flow that is diverted around bodies has a component along every axis.
  if (!physics_.stream_function && physics_.velocity[axis_].constant() == 0 &&
      !Bodies::may_matter(equations_.stand_in(field_)))
    return 0;
  if (const std::optional<Expression>& factor = equations_.flow_time_factor(field_)) {
    if (factor->constant() == 1) return steady_flow();
    const ExpressionSite nowhere;
    const FieldInput& input = physics_.stream_function ? *physics_.stream_function : physics_.velocity[axis_];
    return steady_flow() *
           checked(Lowering(*factor, nowhere).at(EquationSet::coefficient_time()), checks, input.key);
  }
  const auto fill = [axis = axis_, has_enthalpy = equations_.has_enthalpy(field_)](const Medium& medium,
                                                                                   const Box& box) {
    HostField factors = MediumPiece(medium, box).capacity_on_faces(axis);
    for (double& factor : factors.values())
      factor = (has_enthalpy && factor > 0 ? 1 : factor) / medium.setup().grid.spacing(axis);
    CellMeasure::relative_area(medium.setup().grid, box, axis).scale(factors);
    return factors;
  };
  return changing_velocity(checks) *
         on_face(equations_.of_medium(field_, fmt::format("flow factor {}", axis_), {Property::heat_capacity},
                                      fill));
}

Value FaceTerms::carried(bool has_walls) const {
  const auto at = [&](int cells) { return carried_in(cells); };
  const auto behind = [&](int side) {
    const int upwind = side == lower_side ? -1 : 0;
    Value value = carried_behind(upwind, upwind + outward(side));
    if (!has_walls || !grid_.walled[axis_]) return value;
    const Value beyond_wall = at(upwind) + load(WallArrays(equations_, field_, axis_, side).mirror);
    return select(touches_wall(equations_, axis_, side, offset_of(upwind)[axis_]), beyond_wall, value);
  };
  const Value is_forward = less(0, flow());
  const Value on_face = limited(select(is_forward, behind(lower_side), behind(upper_side)),
                                select(is_forward, at(-1), at(0)), select(is_forward, at(0), at(-1)));
  return physics_.is_carried_by_computed_flow ? on_face - EquationSet::reference(field_) : on_face;
}

Value FaceTerms::carried_in(int cells) const {
  const CellMedium cell = CellMedium::at(equations_, offset_of(cells));
  return Enthalpy(cell, field_)
      .carried(cell.read(equations_.conserved(field_)), cell.read(equations_.value(field_)));
}

/// What the limiter sees in the far upwind cell. The enthalpy of another material says nothing of the slope
/// in this one, so there only the difference of the field counts.
Value FaceTerms::carried_behind(int upwind, int far_upwind) const {
  const CellMedium near = CellMedium::at(equations_, offset_of(upwind));
  const CellMedium far = CellMedium::at(equations_, offset_of(far_upwind));
  Value value = carried_in(far_upwind);
  if (equations_.has_enthalpy(field_) && !physics_.materials.empty()) {
    const Value own = near.values()[field_];
    const Value difference = far.values()[field_] - own;
    value = select(equal(near.material(), far.material()), value,
                   fma(Enthalpy(near, field_).carried_slope(own), difference, carried_in(upwind)));
  }
  if (!physics_.has_voids()) return value;
  return select(equal(far.read(equations_.conserved(field_)), void_value<double>), carried_in(upwind), value);
}

formula::Offset FaceTerms::offset_of(int cells) const {
  formula::Offset offset{};
  offset[axis_] = side_ + cells;
  return offset;
}

Value FaceTerms::steady_conductance() const {
  const std::optional<double> k = physics_.constant(conductivity_along(axis_));
  if (k == 0) return 0;
  if (k && grid_.has_equal_cells()) return constant(*k / (grid_.spacing(axis_) * grid_.spacing(axis_)));
  return on_face(equations_.of_medium(field_, fmt::format("conductance {}", axis_),
                                      {conductivity_along(axis_)},
                                      [axis = axis_](const Medium& medium, const Box& box) {
                                        return MediumPiece(medium, box).amounts().conductances[axis];
                                      }));
}

/// It is zero where a void closes the face.
Value FaceTerms::area_over_distance() const {
  if (grid_.has_equal_cells() && !physics_.has_voids())
    return constant(1 / (grid_.spacing(axis_) * grid_.spacing(axis_)));
  const auto fill = [axis = axis_](const Medium& medium, const Box& box) {
    HostField measures = MediumPiece(medium, box).amounts().conductances[axis];
    for (double& measure : measures.values()) measure = measure > 0 ? 1 : 0;
    CellMeasure::area_over_distance(medium.setup().grid, box, axis).scale(measures);
    return measures;
  };
  const std::vector<Property> varying =
      physics_.materials.empty() ? std::vector<Property>() : std::vector{conductivity_along(axis_)};
  return on_face(equations_.of_medium(field_, fmt::format("area over distance {}", axis_), varying, fill));
}

/// As MediumPiece::conductivity_across.
Value FaceTerms::across_materials(const Value& below, const Value& above) const {
  const int axis = axis_;
  const auto of_medium = [&](std::string_view name, const auto& fill) {
    const std::vector<Property> varying =
        physics_.materials.empty() ? std::vector<Property>() : std::vector{conductivity_along(axis)};
    return on_face(equations_.of_medium(field_, fmt::format("{} {}", name, axis), varying, fill));
  };
  const auto share_below = [axis](const Medium& medium, const Box& box) {
    const Grid& grid = medium.setup().grid;
    return on_interfaces(
        medium, box, axis,
        [&](const Index3& face) {
          return grid.width(axis, face[axis] - 1) / 2 / grid.distance_across(axis, face[axis]);
        },
        [](const MediumPiece& /*piece*/, const Crossing& interface) { return interface.distance; });
  };
  Value series = below.is_same_as(above) ? below : in_series(below, above, of_medium("share", share_below));
  if (physics_.contacts.empty()) return series;
  const Value resistance = of_medium("resistance", [axis](const Medium& medium, const Box& box) {
    return on_interfaces(
        medium, box, axis, [](const Index3& /*face*/) { return 0.0; },
        std::mem_fn(&MediumPiece::contact_resistance));
  });
  return series / fma(series, resistance, 1);
}

/// The stand-in's is for a unit of its value. An enthalpy holds the heat capacity itself.
Value FaceTerms::steady_flow() const {
  const auto fill = [axis = axis_, has_enthalpy = equations_.has_enthalpy(field_)](const Medium& medium,
                                                                                   const Box& box) {
    const MediumPiece piece(medium, box);
    HostField flows = piece.amounts().flows[axis];
    if (has_enthalpy) {
      std::ranges::transform(flows.values(), piece.capacity_on_faces(axis).values(), flows.values().begin(),
                             [](double flow, double capacity) { return capacity > 0 ? flow / capacity : 0; });
    }
    return flows;
  };
  const Case& stand_in = equations_.stand_in(field_);
  const FieldInput& input =
      physics_.stream_function ? *stand_in.physics.stream_function : stand_in.physics.velocity[axis_];
  VaryingAxes varies{};
  for (int along = 0; along < grid_.dimensions; ++along) {
    varies[along] = grid_.volumes_differ_along(along) || input.differs_along(along) ||
                    Bodies::may_matter(stand_in) ||
                    stand_in.physics.differs_along(Property::heat_capacity, along);
  }
  return on_face(equations_.arrays().array(fmt::format("flow {} of {}", axis_, field_), varies,
                                           ArrayCatalogue::OfCells{field_, fill}));
}

/// As Medium::velocity.
Value FaceTerms::changing_velocity(Checks checks) const {
  const Grid& grid = grid_;
  const int axis = axis_;
  const int across = 1 - axis;
  const FieldInput& input = physics_.stream_function ? *physics_.stream_function : physics_.velocity[axis];
  if (!input.may_change()) {
    const auto fill = [axis](const Medium& medium, const Box& box) { return medium.velocity(axis, box); };
    const VaryingAxes varies{input.differs_along(0), input.differs_along(1), input.differs_along(2)};
    return on_face(equations_.arrays().array(fmt::format("velocity {}", axis), varies,
                                             ArrayCatalogue::OfCells{field_, fill}));
  }
  // At the face's centre, or else at one of its ends.
  const auto at = [&](std::optional<int> end) {
    const auto point_of = [&grid, axis, across, end](const Index3& face) {
      Index3 image = grid.image(face);
      if (grid.walled[axis]) image[axis] = std::clamp<Index>(face[axis], 0, grid.cells[axis]);
      Point point{grid.centre(image), static_cast<double>(global_index(image, grid.cells))};
      point.position[axis] = grid.edge(axis, image[axis]);
      if (end) point.position[across] = grid.edge(across, image[across] + *end);
      return point;
    };
    const std::string name = fmt::format("faces {} {}", axis, end ? std::to_string(*end) : "");
    const ExpressionSite site{
        [&](const Expression& part) { return on_face(equations_.sampled(part, name, point_of)); },
        {},
        grid.dimensions};
    return checked(Lowering(*input.expression(), site).at(EquationSet::coefficient_time()), checks,
                   input.key);
  };
  if (!physics_.stream_function) return at({});
  const auto fill = [&grid, axis](const Medium& /*medium*/, const Box& box) {
    return HostField(box, [&](const Index3& face) { return stream_function_factor(grid, axis, face); });
  };
  return (at(upper_side) - at(lower_side)) *
         on_face(equations_.of_medium(0, fmt::format("stream factor {}", axis), {}, fill));
}

WallArrays::WallArrays(EquationSet& equations, int field, int axis, int side) {
  VaryingAxes varies = all_axes;
  varies[axis] = false;
  for (const auto& [array, name] : {std::pair{&inflow, "inflow"},
                                    {&conducted, "conducted"},
                                    {&conductance, "conductance"},
                                    {&rise, "rise"},
                                    {&share, "share"},
                                    {&mirror, "mirror"}})
    *array = equations.arrays().array(fmt::format("{} of {} at {}", name, field, wall_name(axis, side)),
                                      varies, ArrayCatalogue::Kept{});
}

Value touches_wall(EquationSet& equations, int axis, int side, int distance) {
  if (!equations.grid().walled[axis]) return 0;
  VaryingAxes varies{};
  varies[axis] = true;
  const auto fill = [axis, side](const Medium& medium, const Box& box) {
    return HostField(
        box, [&](const Index3& cell) { return medium.setup().grid.touches_wall(axis, side, cell) ? 1 : 0; });
  };
  formula::Offset offset{};
  offset[axis] = distance;
  return load(
      equations.arrays().array("beside " + wall_name(axis, side), varies, ArrayCatalogue::OfCells{0, fill}),
      offset);
}

}  // namespace halocline
