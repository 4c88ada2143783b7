#include "physics/equations/reaction_features.hpp"

#include "physics/equations/lowering.hpp"
#include "physics/lattice.hpp"

namespace halocline {
namespace {

/// Over a step, a term may leave its straight line by this share of its size.
constexpr double most_bend_in_field = 0.05;

bool is_polynomial_in(Variable variable, const Expression& expression) {
  const std::vector<Expression::Node>& nodes = expression.nodes();
  return std::ranges::all_of(nodes, [&](const Expression::Node& node) {
    if (!node.inputs.contains(variable) || node.variable) return true;
    const Expression::Node& second = nodes[node.arguments[1]];
    if (is_one_of(node, {"/"})) return !second.inputs.contains(variable);
    if (is_one_of(node, {"^"}))
      return second.inputs.empty() && (second.constant == 3 || second.constant == 4);
    if (is_one_of(node, {"if"})) return !nodes[node.arguments[0]].inputs.contains(variable);
    return is_one_of(node, {"+", "-", "*", "negate", "square"});
  });
}

}  // namespace

ReactionFeatures::ReactionFeatures(const Case& setup)
    : setup_(setup), region_(Lattice(setup.grid, {}).whole_region()) {
  // The end of the run stays out of this, since a resume may move it.
  region_[Variable::t] = {{0, 1e30}};
  for (const Scalar& field : setup.fields) {
    for (const MaterialNumber number : field.physics.material_numbers()) {
      for (const Property property : {Property::source, Property::decay}) {
        const FieldInput* input = field.physics.input_of(number, property);
        if (input != nullptr && input->may_change()) watch(*input->expression());
      }
    }
    for (const Wall* wall : field.physics.boundaries()) {
      for (const WallPart& part : wall->parts) {
        for (const Expression* datum : part.expressions()) watch(*datum);
      }
    }
  }
}

std::vector<double> ReactionFeatures::longest_changes(const std::vector<Range>& ranges) {
  std::vector<double> changes(ranges.size(), Bounds::infinity);
  for (const Term& term : terms_)
    changes[term.field] = std::min(changes[term.field], narrowest_feature(term, ranges));
  return changes;
}

bool ReactionFeatures::reaches_pole(const std::vector<Range>& ranges, const std::vector<Range>& wider) {
  return std::ranges::any_of(divisors_, [&](const Expression& divisor) {
    return bounds_of(divisor, ranges).excludes_zero() && !bounds_of(divisor, wider).excludes_zero();
  });
}

void ReactionFeatures::watch(const Expression& expression) {
  if (std::ranges::count(terms_, &expression, &Term::expression) > 0) return;
  for (int field = 0; field < std::ssize(setup_.fields); ++field) {
    if (!is_polynomial_in(variable_of_field(field), expression)) terms_.push_back({&expression, field});
  }
  for (const Expression::Node& node : expression.nodes()) {
    if (is_one_of(node, {"/"}) && expression.nodes()[node.arguments[1]].inputs.contains_fields())
      divisors_.push_back(expression.part(node.arguments[1]));
  }
}

/// It halves the field's range until the term is nearly straight in each piece. A jump never is, so there the
/// tolerance decides.
double ReactionFeatures::narrowest_feature(const Term& term, const std::vector<Range>& ranges) {
  constexpr int most_pieces = 4096;
  const Range whole = ranges[term.field];
  if (whole.width() == 0) return Bounds::infinity;
  const double size = bounds_of(*term.expression, ranges).range.magnitude();
  const double at_jump = 3 * setup_.tolerance * whole.scale();
  double narrowest = Bounds::infinity;
  std::vector<Range> own = ranges;
  std::vector<Range> pieces{whole};
  for (int count = 0; count < most_pieces && !pieces.empty(); ++count) {
    const Range piece = own[term.field] = pieces.back();
    pieces.pop_back();
    const Bounds bounds = bounds_of(*term.expression, own, term.field);
    const double own_size = std::isfinite(size) ? size : bounds.range.magnitude();
    if (std::isfinite(own_size) &&
        bounds.change() * std::min(bounds.roughness, 1.0) <= most_bend_in_field * own_size)
      continue;
    const double least = std::isfinite(bounds.rate) && std::isfinite(size) ? at_jump / 100 : at_jump;
    narrowest = std::min(narrowest, std::max(piece.width() / 2, least));
    const double middle = piece.lowest + piece.width() / 2;
    if (piece.width() / 2 > least)
      pieces.insert(pieces.end(), {{middle, piece.highest}, {piece.lowest, middle}});
  }
  return narrowest;
}

/// A stride takes the moving field through its whole range.
Bounds ReactionFeatures::bounds_of(const Expression& expression, const std::vector<Range>& ranges,
                                   std::optional<int> moving) {
  std::vector<Bounds> fields;
  fields.reserve(ranges.size());
  for (const Range& range : ranges)
    fields.push_back({range.empty() ? Range{0, 0} : range, moving == std::ssize(fields) ? range.width() : 0});
  return bounds_(expression, region_, fields);
}

}  // namespace halocline
