#include "physics/equations/survey.hpp"

#include "physics/equations/cell_balance.hpp"
#include "physics/medium_statistics.hpp"

namespace halocline {
namespace {

constexpr std::array rate_members{
    &Survey::euler_rate,          &Survey::spectral_radius, &Survey::stability_rate, &Survey::advection_rate,
    &Survey::lone_stability_rate, &Survey::reaction_rate,   &Survey::growth_rate};
constexpr std::size_t maxima_per_field = 4;

/// What a cell's faces add to its rates, as in PieceAnalysis.
struct FaceRates {
  Value diagonal, gershgorin, advection, outflow;
};

/// A conductivity that changes with the field adds its slope times the difference across the face.
FaceRates face_rates(EquationSet& equations, const CellBalance& cell, int field) {
  const Value of_surfaces = cell.surface_conductance() * cell.slowing();
  FaceRates rates{of_surfaces, of_surfaces, 0, 0};
  for (const int axis : cell.axes()) {
    for (const int side : {lower_side, upper_side}) {
      const FaceTerms face(equations, field, axis, side);
      const Value steepening = abs(derivative(face.conductance(), cell.value()) * face.difference());
      const Value conductance =
          cell.conductance(axis, side) +
          select(cell.is_at_wall(axis, side), 0, select(is_finite(steepening), steepening, 0));
      rates.diagonal = rates.diagonal + conductance + cell.wall_conductance(axis, side);
      rates.gershgorin = rates.gershgorin + 2 * conductance + cell.wall_conductance(axis, side);
      const Value outflow = equations.setup().flow ? 0 : outward(side) * face.flow();
      const bool has_steep_ghost = equations.grid().walled[axis] &&
                                   equations.wall(field, axis, opposite(side)).draws_towards_a_value();
      const Value weight = select(has_steep_ghost ? cell.is_at_wall(axis, opposite(side)) : 0, 2, 1);
      rates.advection = rates.advection + max(outflow * weight, -outflow);
      rates.outflow = rates.outflow + max(outflow, 0);
    }
  }
  return rates;
}

class SurveyFormulas {
 public:
  explicit SurveyFormulas(EquationSet& equations) : equations_(equations) {
    for (int field = 0; field < equations.count(); ++field) {
      const CellBalance& cell = cells_.emplace_back(equations, field);
      const Value per_amount =
          select(cell.enthalpy().is_active(),
                 1 / (cell.enthalpy().weight() * cell.enthalpy().sensible_slope(cell.value())), 0);
      per_amount_.push_back(per_amount);
      rates_.push_back(cell.gain() * cell.slowing() * per_amount);
    }
    for (int field = 0; field < equations.count(); ++field) slopes_.push_back(slopes_of(field));
  }

  /// In the order of rate_members.
  std::array<Value, rate_members.size()> rates_of(int field) const {
    const CellBalance& cell = cells_[field];
    const FaceRates faces = face_rates(equations_, cell, field);
    const Value per_conserved = select(cell.enthalpy().is_active(), 1 / cell.enthalpy().weight(), 0);
    const Value& own = slopes_[field][field];
    const Value coupling = coupling_of(field, false);
    const Value fading = max(-own, 0) + coupling;
    const Value radius = fma(per_amount_[field], faces.gershgorin, fading);
    const double interval = equations_.setup().scheme == SchemeChoice::rk3 && !equations_.setup().flow
                                ? rk3_stability_interval
                                : euler_stability_interval;
    const Value of_transport =
        fma(per_conserved, faces.outflow, per_amount_[field] * faces.gershgorin * (1 / interval));
    const Value of_reactions = (max(-own, 0) + coupling_of(field, true)) * (1 / interval);
    return {fma(per_amount_[field], faces.diagonal, fma(per_conserved, faces.advection, fading)),
            radius,
            of_transport + of_reactions,
            per_conserved * faces.advection,
            max(of_transport, of_reactions),
            abs(own) + coupling + transfer_of(field),
            max(own, 0)};
  }

  std::array<Value, maxima_per_field> of_field(int field) const {
    const CellBalance& cell = cells_[field];
    Value bend = -transfer_of(field) * rates_[field];
    for (int other = 0; other < equations_.count(); ++other)
      bend = fma(slopes_[field][other], rates_[other], bend);
    const auto unless_void = [&](const Value& value) {
      return select(cell.medium().is_void(field), -math::infinity(), value);
    };
    return {unless_void(-cell.value()), unless_void(cell.value()), abs(rates_[field]), abs(bend)};
  }

 private:
  /// How the reactions' part of du/dt changes with each field. A slope that is not finite, as that of sqrt(u)
  /// at zero, says nothing about the step.
  std::vector<Value> slopes_of(int field) const {
    const CellBalance& cell = cells_[field];
    const Value production = cell.source() + cell.decay();
    std::vector<Value> slopes;
    for (int other = 0; other < equations_.count(); ++other) {
      Value slope = derivative(production, cells_[other].value());
      if (other == field && equations_.has_enthalpy(field))
        slope = fma(derivative(production, cell.conserved()), cell.enthalpy().sensible_slope(cell.value()),
                    slope);
      slopes.push_back(select(is_finite(slope), slope, 0) * per_amount_[field]);
    }
    return slopes;
  }

  /// Gershgorin's radius, once each pair of fields is scaled so that both act equally on each other. It does
  /// not depend on their units. Two that act in opposite senses swing, and with `only_fading` are left out.
  Value coupling_of(int field, bool only_fading) const {
    Value sum;
    for (int other = 0; other < equations_.count(); ++other) {
      const auto [first, second] = std::minmax(field, other);
      const Value product = first != second ? slopes_[first][second] * slopes_[second][first] : 0;
      sum = sum + select(only_fading ? less(0, product) : 1, sqrt(abs(product)), 0);
    }
    return sum;
  }

  /// The rate at which the walls draw a cell to their ambient values. Nothing else may limit the step of a
  /// plate that is one cell thick. A wall counts the less, the more it is like one with a value.
  Value transfer_of(int field) const {
    const CellBalance& cell = cells_[field];
    Value sum;
    for (const Wall& wall : equations_.physics(field).walls) {
      if (wall.is_insulated() || wall.has_only(WallKind::value)) continue;
      const Value share = load(WallArrays(equations_, field, wall.axis, wall.side).share);
      sum = fma(cell.wall_conductance(wall.axis, wall.side),
                select(cell.is_at_wall(wall.axis, wall.side), 1 - share, 0), sum);
    }
    return sum * per_amount_[field];
  }

  EquationSet& equations_;
  std::deque<CellBalance> cells_;
  std::vector<Value> per_amount_;  ///< The change of each value for a unit of amount.
  std::vector<Value> rates_;
  std::vector<std::vector<Value>> slopes_;
};

}  // namespace

std::vector<formula::Output> Survey::outputs(EquationSet& equations) {
  const SurveyFormulas formulas(equations);
  std::array<Value, rate_members.size()> rates = formulas.rates_of(0);
  for (int field = 1; field < equations.count(); ++field)
    std::ranges::transform(rates, formulas.rates_of(field), rates.begin(), formula::max);
  std::vector<formula::Output> all;
  std::ranges::transform(rates, std::back_inserter(all), formula::Output::maximised);
  for (int field = 0; field < equations.count(); ++field)
    std::ranges::transform(formulas.of_field(field), std::back_inserter(all), formula::Output::maximised);
  return all;
}

Survey Survey::of(std::span<const double> maxima) {
  Survey survey;
  for (std::size_t rate = 0; rate < rate_members.size(); ++rate) survey.*rate_members.at(rate) = maxima[rate];
  for (maxima = maxima.subspan(rate_members.size()); !maxima.empty();
       maxima = maxima.subspan(maxima_per_field))
    survey.fields.push_back({{0 - maxima[0], maxima[1]}, maxima[2], maxima[3]});
  return survey;
}

bool Survey::is_valid() const {
  return std::isfinite(euler_rate) && std::ranges::all_of(fields, [](const OfField& own) {
           return std::isfinite(own.range.magnitude()) && std::isfinite(own.greatest_rate);
         });
}

}  // namespace halocline
