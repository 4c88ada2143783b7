#include "physics/equations/boundary_terms.hpp"

namespace halocline {
namespace {

/// In W / (m^2 K^4). It follows from the constants that define the SI.
constexpr double stefan_boltzmann = 5.670374419184429e-8;

constexpr Range not_negative{0, std::numeric_limits<double>::infinity()};

FieldValues with(FieldValues values, int field, const Value& value) {
  values[field] = value;
  return values;
}

/// At a total flux, the outputs follow the exponential profile, as WallFace::true_jump does. This is its rise
/// to the wall over that of the upwind balance, given the inward Peclet number of half a cell.
Value profile_factor(const Value& peclet_number) {
  constexpr double negligible = 1e-6;
  const Value growth = 1 - Value::of(formula::Operation::exp, {-max(peclet_number, -1)});
  return select(less(negligible, abs(peclet_number)), growth * (1 / peclet_number + less(0, peclet_number)),
                1);
}

}  // namespace

bool conductivity_depends_on(const Physics& physics, Variable variable) {
  for (const MaterialNumber number : physics.material_numbers()) {
    for (int axis = 0; axis < axis_count; ++axis) {
      const FieldInput* input = physics.input_of(number, conductivity_along(axis));
      if (input != nullptr && input->may_change() && input->expression()->inputs().contains(variable))
        return true;
    }
  }
  return false;
}

BoundaryTerms::BoundaryTerms(const BoundarySite& site, Checks checks)
    : site_(site), equations_(site.cell.equations()), inside_(site.cell.values()), results_(inside_.size()) {
  std::vector<int> bounded;
  for (int field = 0; field < equations_.count(); ++field) {
    if (site.fields[field].wall != nullptr) bounded.push_back(field);
  }
  const auto is_coupled = [&](int field) {
    return std::ranges::any_of(bounded,
                               [&](int other) { return other != field && depends_on(field, other); });
  };
  FieldValues on_face = inside_;
  std::vector<Balance> balances(inside_.size());
  for (int sweep = 0; sweep < (std::ranges::any_of(bounded, is_coupled) ? 2 : 1); ++sweep) {
    for (const int field : bounded) {
      if (sweep > 0 && !is_coupled(field)) continue;
      balances[field] = balance(field, on_face);
      on_face[field] = inside_[field] + balances[field].rise;
    }
  }
  for (const int field : bounded) {
    // Fluxes that the case gives in terms of each other then cancel exactly.
    if (is_coupled(field))
      balances[field].conducted =
          select(is_kind(field, WallKind::value), balances[field].conducted, conducted_flux(field, on_face));
    results_[field] = result_of(field, balances[field], on_face, checks);
  }
}

ExpressionSite BoundaryTerms::site_with(const FieldValues& values) const {
  return {site_.sample, [values](int field) { return values[field]; }, 1};
}

/// The cell's values decide which part applies.
Value BoundaryTerms::by_part(int field, const OfPart& of_part, const Value& if_none) const {
  const ExpressionSite site = site_with(inside_);
  std::vector<std::pair<Value, Value>> choices;
  Value is_left = 1;
  for (const WallPart& part : site_.fields[field].wall->parts) {
    const Value covers =
        part.covers_whole_wall() ? 1 : Lowering(part.where, site).at(EquationSet::coefficient_time());
    const Value own = of_part(part, select(covers, is_left, 0));
    choices.emplace_back(covers,
                         part.where.inputs().may_change() ? select(is_number(covers), own, covers) : own);
    is_left = select(covers, 0, is_left);
  }
  Value result = if_none;
  for (; !choices.empty(); choices.pop_back())
    result = select(choices.back().first, choices.back().second, result);
  return result;
}

Value BoundaryTerms::is_kind(int field, WallKind kind) const {
  if (!site_.fields[field].wall->has(kind)) return 0;
  return by_part(field, [&](const WallPart& part, const Value& /*applies*/) {
    return Value(part.kind == kind ? 1 : 0);
  });
}

Value BoundaryTerms::datum(const Expression& expression, const FieldValues& values) const {
  const ExpressionSite site = site_with(values);
  return Lowering(expression, site).on_line(EquationSet::step_time(), gauss_rule(0, 3));
}

/// Through the whole face. It is zero where the wall has a value, and NaN where no part applies.
Value BoundaryTerms::given_flux(int field, const FieldValues& values, Checks checks) const {
  const Wall& wall = *site_.fields[field].wall;
  const auto of_part = [&](const WallPart& part, const Value& applies) {
    return flux_of(wall, part, field, values, checks, select(site_.fields[field].is_exposed, applies, 0));
  };
  return by_part(field, of_part, math::not_a_number()) * site_.area;
}

Value BoundaryTerms::flux_of(const Wall& wall, const WallPart& part, int field, const FieldValues& values,
                             Checks checks, const Value& applies) const {
  const std::string key = wall.key();
  const auto data = [&](const Expression& expression) {
    return checked(datum(expression, values), checks, key, applies);
  };
  const auto coefficient = [&](const Expression& expression, const Range& range, const std::string& problem) {
    if (expression.constant() == 0) return Value(0);
    const ExpressionSite site = site_with(values);
    const Value value =
        checked(Lowering(expression, site).at(EquationSet::coefficient_time()), checks, key, applies);
    return required_within(value, range, checks, key, problem, applies);
  };
  if (part.kind == WallKind::value) {
    data(part.datum);  // Only to list its check.
    return 0;
  }
  if (part.kind == WallKind::total_flux) return data(part.datum);
  Value own = values[field];
  Value ambient = data(part.ambient);
  Value transfer = coefficient(part.transfer, not_negative, "the transfer is negative");
  if (part.radiates()) {
    const std::string problem = "a temperature is below zero, and radiation needs them in kelvin";
    own = required_within(own, not_negative, checks, key, problem, applies);
    ambient = required_within(ambient, not_negative, checks, key, problem, applies);
    const Value emissivity = coefficient(part.emissivity, {0, 1}, "the emissivity is not from 0 to 1");
    transfer =
        fma(emissivity * stefan_boltzmann, (ambient + own) * fma(ambient, ambient, own * own), transfer);
  }
  return fma(transfer, ambient - own, data(part.flux));
}

/// What conduction must bring to the cell. Of a total flux, the flow brings the rest.
Value BoundaryTerms::conducted_flux(int field, const FieldValues& values) const {
  const Enthalpy enthalpy(site_.cell, field);
  const Value& inflow = site_.fields[field].inflow;
  const Value carried = inflow * enthalpy.carried_at(select(less(0, inflow), values[field], inside_[field]));
  return select(passes_flux(field),
                given_flux(field, values) - select(is_kind(field, WallKind::total_flux), carried, 0), 0);
}

/// At the mean of the values in the cell and on the face.
Value BoundaryTerms::conductivity(int field, const FieldValues& values, Checks checks) const {
  FieldValues means;
  for (std::size_t other = 0; other < values.size(); ++other)
    means.push_back(values[other].is_same_as(inside_[other]) ? values[other]
                                                             : (values[other] + inside_[other]) * 0.5);
  const auto along = [&](int axis) {
    return site_.cell.property(field, conductivity_along(axis), means, checks);
  };
  if (const std::optional<double> axis = site_.axis.literal()) return along(static_cast<int>(*axis));
  Value result = along(0);
  for (int axis = 1; axis < equations_.grid().dimensions && equations_.physics(field).is_anisotropic();
       ++axis)
    result = select(equal(site_.axis, axis), along(axis), result);
  return result;
}

/// None passes into a cell that can never conduct, unless the flow brings it.
Value BoundaryTerms::passes_flux(int field) const {
  Value may_change;
  for (int axis = 0; axis < equations_.grid().dimensions; ++axis) {
    may_change = site_.cell.by_material(
        field, conductivity_along(axis), [](const FieldInput&, const Value&) { return Value(1); },
        [&] { return may_change; });
  }
  const Value is_carried =
      select(is_kind(field, WallKind::total_flux), less(0, abs(site_.fields[field].inflow)), 0);
  const Value conducts =
      select(may_change, Enthalpy(site_.cell, field).is_active(), less(0, conductivity(field, inside_)));
  return select(site_.fields[field].is_exposed, select(is_carried, 1, conducts), 0);
}

bool BoundaryTerms::depends_on(int field, int other) const {
  const Variable variable = variable_of_field(other);
  return conductivity_depends_on(equations_.physics(field), variable) ||
         std::ranges::any_of(site_.fields[field].wall->parts,
                             [&](const WallPart& part) { return part.depends_on(variable); });
}

bool BoundaryTerms::is_linear(int field) const {
  const Wall& wall = *site_.fields[field].wall;
  if (wall.has_only(WallKind::value) || wall.is_insulated()) return true;
  return !depends_on(field, field) && std::ranges::none_of(wall.parts, &WallPart::radiates) &&
         !(equations_.has_enthalpy(field) && equations_.flows() && wall.has(WallKind::total_flux));
}

/// It ends with one step of Newton's method. That solves a linear wall, and keeps the flux accurate however
/// small or large the transfer is.
BoundaryTerms::Balance BoundaryTerms::balance(int field, FieldValues values) const {
  const Value& inside = inside_[field];
  const Value& is_exposed = site_.fields[field].is_exposed;
  const Value has_value = select(is_exposed, is_kind(field, WallKind::value), 0);
  const Value given = by_part(field, [&](const WallPart& part, const Value& /*applies*/) {
    return part.kind == WallKind::value ? datum(part.datum, with(values, field, inside)) : Value(0);
  });
  const auto conductance = [&](const FieldValues& all) {
    return select(is_exposed, conductivity(field, all) * site_.area_over_distance, 0);
  };
  const auto excess = [&](const Value& value) {
    const FieldValues all = with(values, field, value);
    const Value has_flux = select(has_value, 0, passes_flux(field));
    return select(has_flux, conductance(all) * (value - inside) - conducted_flux(field, all), value - inside);
  };
  const Value guess = formula::distinct(
      select(has_value, given, is_linear(field) ? inside : formula::root_of(excess, inside)));
  values[field] = guess;
  const Value flux = conducted_flux(field, values);
  const Value slope = -derivative(flux, guess);
  Balance own{
      conductivity(field, values), conductance(values), select(less(0, slope), slope, 0), guess - inside, {}};
  const Value step = ratio_or_zero(flux - own.conductance * own.rise, own.conductance + own.transfer);
  own.rise = select(has_value, own.rise, own.rise + step);
  own.conducted = select(select(has_value, 1, less(0, own.transfer)), own.conductance * own.rise, flux);
  return own;
}

BoundaryTerms::Result BoundaryTerms::result_of(int field, const Balance& own, const FieldValues& on_face,
                                               Checks checks) const {
  const auto& [wall, is_exposed, flow] = site_.fields[field];
  const Enthalpy enthalpy(site_.cell, field);
  const Value has_value = is_kind(field, WallKind::value);
  const Value is_total = select(is_kind(field, WallKind::total_flux), less(0, abs(flow)), 0);
  const Value inside =
      select(is_exposed, enthalpy.carried(site_.cell.read(equations_.conserved(field)), inside_[field]), 0);
  const Value carried =
      select(select(has_value, less(0, flow), 0), enthalpy.carried_at(on_face[field]), inside);
  const Value reference =
      equations_.physics(field).is_carried_by_computed_flow ? EquationSet::reference(field) : 0;
  const Value by_flow =
      select(is_total, given_flux(field, on_face) - flow * reference, flow * (carried - reference));
  const Value inflow =
      fma(by_flow, equations_.weight_of(&StageInputs::with_flow),
          select(is_total, 0, own.conducted) * equations_.weight_of(&StageInputs::without_flow));
  if (checks != nullptr) {
    checks->push_back({wall->key(), "no part matches; end the list with one that has no 'where'",
                       by_part(
                           field, [](const WallPart&, const Value&) { return Value(0); }, is_exposed)});
    given_flux(field, inside_, checks);
    conductivity(field, with(inside_, field, select(has_value, on_face[field], inside_[field])), checks);
    checks->push_back({wall->key(),
                       "no value on the wall balances its flux with what the cell conducts; a function may "
                       "be outside its domain there, or the conductivity negative",
                       select(is_finite(inflow), 0, is_exposed)});
  }
  const Value share = select(select(has_value, is_exposed, 0), 1,
                             ratio_or_zero(own.transfer, own.conductance + own.transfer));
  const Value slope = enthalpy.carried_slope(inside_[field]);
  const Value to_face =
      equations_.has_enthalpy(field)
          ? select(has_value, enthalpy.carried_at(on_face[field]) - inside, own.rise * slope)
          : own.rise;
  const Value to_profile = select(is_total, profile_factor(flow * slope / own.conductance), 1);
  return {select(is_exposed, inflow, 0),
          select(is_exposed, own.conducted * to_profile, 0),
          select(is_total, 0, share * own.conductance),
          own.rise * to_profile,
          share,
          equations_.flows() ? select(is_total, 0, select(is_exposed, 2 * to_face, 0)) : 0,
          own.conductivity};
}

}  // namespace halocline
