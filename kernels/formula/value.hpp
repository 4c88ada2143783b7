// Formulas that are put together at run time.
//
// A Value is a node of a graph. Arithmetic on values computes nothing, but makes further nodes. A Program
// puts the nodes in order, and either back end then evaluates it for each cell of a box, in double precision.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "kernels/fields/field_view.hpp"
#include "kernels/formula/instruction.hpp"
#include "kernels/formula/piecewise.hpp"

namespace halocline::formula {

/// One of the arrays that a call gives. All cover the same box without padding, with x fastest. An array has
/// one layer along each axis on which it does not vary.
struct Array {
  int number = 0;
  VaryingAxes varies = all_axes;
  Precision precision = Precision::float64;
};

/// When a value may change. The host evaluates those of the first three kinds.
enum class Change { never, with_constants, with_call, with_cell };

class Value {
 public:
  /// Nodes with the same hash of their operation and arguments count as one.
  using Identity = std::pair<std::uint64_t, std::uint64_t>;

  struct Node {
    Operation operation = Operation::literal;
    std::vector<Value> arguments{};
    double number = 0;  ///< A literal's or a constant's value, or a serial number.
    Array array{};
    Offset offset{};
    std::shared_ptr<const Piecewise> table{};

    // These follow from the others.
    Identity identity{};
    Change change = Change::never;
    bool has_unknown = false;  ///< Whether it is within the search for a root.
  };

  /// A literal: a number that belongs to the formula's form.
  Value(double literal = 0);  // NOLINT(google-explicit-constructor)

  /// Makes an operation simpler where literals allow that. So 0 x is 0, whatever x is.
  static Value of(Operation function, std::vector<Value> arguments);
  static Value of(Node node);

  const Node* operator->() const { return node_.get(); }
  const Value& operator[](std::size_t argument) const { return node_->arguments[argument]; }

  std::optional<double> literal() const;
  bool is_same_as(const Value& other) const { return node_->identity == other->identity; }

 private:
  explicit Value(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  std::shared_ptr<const Node> node_;
};

/// A number that is passed to the kernel, which therefore serves for any other number too.
Value constant(double number);
Value input(int number);
Value load(const Array& array, const Offset& offset = {});

/// The array's value at a place in its memory, which must be a whole number.
Value gather(const Array& array, const Value& place);
Value look_up(std::shared_ptr<const Piecewise> table, const Value& argument);

/// Where a rising function is zero, or NaN if it is nowhere. The function must not search for a root itself.
Value root_of(const std::function<Value(const Value&)>& function, const Value& guess);

/// The same number as a node of its own, so that a derivative can be taken for just this use of it.
Value distinct(const Value& value);

/// The derivative with respect to any node. A root counts as independent of all others. A term whose slope is
/// not finite, such as sqrt(u) at 0, contributes zero.
Value derivative(const Value& value, const Value& variable);

inline Value operator+(const Value& a, const Value& b) { return Value::of(Operation::add, {a, b}); }
inline Value operator-(const Value& a, const Value& b) { return Value::of(Operation::subtract, {a, b}); }
inline Value operator*(const Value& a, const Value& b) { return Value::of(Operation::multiply, {a, b}); }
inline Value operator/(const Value& a, const Value& b) { return Value::of(Operation::divide, {a, b}); }
inline Value operator-(const Value& a) { return Value::of(Operation::negate, {a}); }
inline Value fma(const Value& a, const Value& b, const Value& c) {
  return Value::of(Operation::fma, {a, b, c});
}
inline Value abs(const Value& a) { return Value::of(Operation::abs, {a}); }
inline Value sqrt(const Value& a) { return Value::of(Operation::sqrt, {a}); }
inline Value min(const Value& a, const Value& b) { return Value::of(Operation::min, {a, b}); }
inline Value max(const Value& a, const Value& b) { return Value::of(Operation::max, {a, b}); }
inline Value less(const Value& a, const Value& b) { return Value::of(Operation::less, {a, b}); }
inline Value at_most(const Value& a, const Value& b) { return Value::of(Operation::at_most, {a, b}); }
inline Value equal(const Value& a, const Value& b) { return Value::of(Operation::equal, {a, b}); }
inline Value is_finite(const Value& a) { return less(abs(a), math::infinity()); }
inline Value is_number(const Value& a) { return equal(a, a); }

inline Value select(const Value& condition, const Value& if_true, const Value& if_false) {
  return Value::of(Operation::select, {condition, if_true, if_false});
}

/// The quotient where the divisor is above zero, and zero elsewhere.
inline Value ratio_or_zero(const Value& dividend, const Value& divisor) {
  return select(less(0, divisor), dividend / divisor, 0);
}

/// sum + terms, with one fma for each product among the terms.
Value accumulate(const Value& sum, const Value& terms);

}  // namespace halocline::formula
