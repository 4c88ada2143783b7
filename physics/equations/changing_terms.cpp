#include "physics/equations/changing_terms.hpp"

#include <fmt/format.h>

#include "core/gauss_rule.hpp"
#include "physics/equations/lowering.hpp"
#include "physics/equations/stand_in.hpp"
#include "physics/lattice.hpp"
#include "physics/walls/piece_finder.hpp"

namespace halocline {
namespace {

constexpr Index most_cuts = Index{1} << 20;

/// A sine is straight enough with some 30 pieces in its period.
constexpr double most_bend_in_time = 0.02;

bool moves_whatever_the_fields(const Variables& inputs) {
  return inputs.contains(Variable::t) && inputs.contains_position() && !inputs.contains_fields();
}

}  // namespace

ChangingTerms::ChangingTerms(const Case& setup, std::vector<double> typical)
    : setup_(setup), typical_(std::move(typical)) {
  const Region everywhere = Lattice(setup.grid, {}).whole_region();
  for (const Scalar& field : setup.fields) {
    const Physics& physics = field.physics;
    for (const FieldInput* input : physics.inputs()) {
      const auto is_source = [&](MaterialNumber number) {
        return physics.input_of(number, Property::source) == input;
      };
      if (input->may_change())
        watch(input->key, *input->expression(), everywhere,
              std::ranges::none_of(physics.material_numbers(), is_source));
    }
    for (const Wall* wall : physics.boundaries()) watch_wall(*wall);
  }
}

std::vector<double> ChangingTerms::cuts_in(const Period& step) {
  std::vector<double> switches{step.start, step.end};
  for (const Datum& datum : data_) {
    if (!datum.expression.inputs().contains_position() &&
        bounds_of(datum, datum.region, step).roughness > most_roughness)
      add_switches(datum, step, switches);
  }
  std::ranges::sort(switches);
  const double sliver = 1e-14 * step.end;
  std::vector<double> cuts;
  double start = step.start;
  for (const double next : switches) {
    if (next != step.end && (next - start <= sliver || step.end - next <= sliver)) continue;
    constexpr int most_halvings = 20;
    add_halvings(Period::whole(start, next), most_halvings, cuts);
    if (next == step.end) break;
    cuts.push_back(start = next);
  }
  return cuts;
}

bool ChangingTerms::is_calm(const Period& period) {
  constexpr double most_change = 0.25;
  return std::ranges::none_of(data_, [&](const Datum& datum) {
    if (!datum.limits_step && datum.expression.inputs().contains_position()) return false;
    const Bounds bounds = bounds_of(datum, datum.region, period);
    return bounds.change() * std::min(bounds.roughness, 1.0) >
           most_change * most_change * bounds.range.magnitude();
  });
}

bool ChangingTerms::may_change(const Period& period, double share) {
  return period.stride > 0 && std::ranges::any_of(data_, [&](const Datum& datum) {
           const double size =
               bounds_of(datum, datum.region, Period::whole(0, period.start)).range.magnitude();
           return bounds_of(datum, datum.region, period).change() > (std::isfinite(size) ? share * size : 0);
         });
}

/// The typical values may hide a factor that depends on t, as in u sin(t). So those are watched for
/// themselves.
void ChangingTerms::watch(const std::string& key, const Expression& expression, const Region& region,
                          bool limits_step) {
  std::vector<Expression> parts{at_typical_values(expression, typical_)};
  std::ranges::move(functions_of_time_in(expression), std::back_inserter(parts));
  if (expression.inputs().contains_fields())
    std::ranges::move(expression.largest_parts(moves_whatever_the_fields), std::back_inserter(parts));
  watch_edges(expression, region);
  if (expression.inputs().contains(Variable::t) && (limits_step || expression.inputs().contains_fields()))
    may_limit_step_ = true;
  for (Expression& part : parts) {
    const bool is_new =
        std::ranges::count(data_, part, &Datum::expression) == 0 || part.inputs().contains_position();
    if (is_new && part.inputs().contains(Variable::t))
      data_.push_back({key, std::move(part), region, limits_step});
  }
}

void ChangingTerms::watch_edges(const Expression& expression, const Region& region) {
  const auto part = [&](std::size_t index) { return at_typical_values(expression.part(index), typical_); };
  for (std::size_t index = 0; index < expression.nodes().size(); ++index) {
    const Expression::Node& node = expression.nodes()[index];
    const bool may_switch =
        node.function || is_one_of(node, {"<", "<=", ">", ">=", "min", "max", "floor", "mod", "abs"});
    if (!may_switch || !node.inputs.contains(Variable::t) || !node.inputs.contains_position()) continue;
    Edge& edge = edges_.emplace_back(Edge{part(index), {}, region});
    for (int i = 0; i < node.arity(); ++i) edge.arguments.push_back(part(node.arguments[i]));
  }
}

/// Whether an edge moves by more than a quarter of a cell within a piece. Its speed is about the change of
/// its arguments in time, over their change from cell to cell. An argument that jumps has an edge of its own.
bool ChangingTerms::moves_far(const Edge& edge, const Period& piece) {
  constexpr double most_cells = 0.25;
  Region region = edge.region;
  region[Variable::t] = {{piece.start, piece.end}, piece.stride};
  if (!bounds_(edge.switching, region).switches()) return false;
  const auto change = [&] {
    double sum = 0;
    for (const Expression& argument : edge.arguments) sum += bounds_(argument, region).rate;
    return sum;
  };
  const double in_time = change();
  region[Variable::t].rate = 0;
  double across_cell = 0;
  for (int axis = 0; axis < setup_.grid.dimensions; ++axis) {
    Bounds& along = region[static_cast<Variable>(axis)];
    along.rate = setup_.grid.spacing(axis);
    across_cell = std::max(across_cell, change());
    along.rate = 0;
  }
  return across_cell > 0 && in_time > most_cells * across_cell;
}

void ChangingTerms::watch_wall(const Wall& wall) {
  const Region region =
      (wall.is_surface() ? Lattice(setup_.grid, {}) : Lattice::of_wall(setup_.grid, wall.axis, wall.side))
          .whole_region();
  for (const WallPart& part : wall.parts) {
    const bool has_terms = part.kind != WallKind::value && part.kind != WallKind::total_flux;
    for (const Expression* datum : {has_terms ? &part.flux : &part.datum, &part.ambient, &part.where})
      watch(wall.key(), *datum, region, false);
    for (const Expression* coefficient : {&part.transfer, &part.emissivity})
      watch(wall.key(), *coefficient, region, true);
  }
}

ExpressionBounds ChangingTerms::bounds_of(const Datum& datum, Region region, const Period& period) {
  region[Variable::t] = {{period.start, period.end}, period.stride};
  return bounds_(datum.expression, region);
}

/// Finds the times at which a datum switches. It poses as a wall with one face, so that PieceFinder can
/// search it.
void ChangingTerms::add_switches(const Datum& datum, const Period& step, std::vector<double>& cuts) const {
  const Wall wall{.parts = {{.datum = datum.expression}}};
  WallSurvey survey(setup_.grid, wall);
  std::array<WallFace, 1> face{};
  PieceFinder finder(survey, most_cuts, [&](const Piece& piece) {
    cuts.push_back(piece.period.start);
    return true;
  });
  if (finder.find({face, Box::of_cell({}), {{wall.parts.data(), true}}}, step) ==
      PieceFinder::Outcome::too_many) {
    throw setup_.keys.error(datum.key,
                            fmt::format("at t = {:g}, it switches or swings a million times within one step; "
                                        "check the units of t, or take shorter steps",
                                        step.start));
  }
}

void ChangingTerms::add_halvings(const Period& piece, int halvings_left, std::vector<double>& cuts) {
  const double margin = margin_of(piece);
  const Period inside = Period::whole(piece.start + margin, piece.end - margin);
  if (halvings_left == 0 || inside.stride < 1000 * margin) return;
  if (std::ranges::none_of(edges_, [&](const Edge& edge) { return moves_far(edge, inside); }) &&
      std::ranges::none_of(data_, [&](const Datum& datum) { return is_curved(datum, inside); }))
    return;
  add_halvings(piece.halves()[0], halvings_left - 1, cuts);
  cuts.push_back(piece.middle());
  add_halvings(piece.halves()[1], halvings_left - 1, cuts);
}

/// Bounds over all of space take a moving spot for far rougher than it is, so it is judged at its peak. A
/// datum's size is that up to some pieces ahead, which makes the early tail of a pulse negligible.
bool ChangingTerms::is_curved(const Datum& datum, const Period& piece) {
  constexpr double pieces_ahead = 64;
  const double roughness = bounds_of(datum, datum.region, piece).roughness;
  if (roughness * roughness <= most_bend_in_time) return false;
  const Region place = place_of_peak(datum, piece);
  const Bounds bounds = bounds_of(datum, place, piece);
  const Range ever = bounds_of(datum, place, Period::whole(0, piece.end + pieces_ahead * piece.stride)).range;
  const double size = std::isfinite(ever.width()) ? ever.width() : bounds.range.magnitude();
  return !bounds.switches() && bounds.change() * std::min(bounds.roughness, 1.0) > most_bend_in_time * size;
}

Region ChangingTerms::place_of_peak(const Datum& datum, const Period& period) {
  constexpr int halvings = 8;
  Region place = datum.region;
  for (int turn = 0; turn <= halvings; ++turn) {
    for (const Variable axis : {Variable::x, Variable::y, Variable::z}) {
      if (!datum.expression.inputs().contains(axis)) continue;
      const Range whole = place[axis].range;
      const double middle = whole.lowest + whole.width() / 2;
      const auto peak_in = [&](const Range& half) {
        place[axis].range = half;
        return bounds_of(datum, place, period).range.magnitude();
      };
      const std::array halves{Range{whole.lowest, middle}, Range{middle, whole.highest}};
      place[axis].range = turn < halvings ? std::ranges::max(halves, {}, peak_in) : Range{middle, middle};
    }
  }
  return place;
}

}  // namespace halocline
