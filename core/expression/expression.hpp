#pragma once

#include <bitset>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/expression/data_function.hpp"
#include "core/expression/operations.hpp"

namespace halocline {

/// What an expression's value can depend on. The first three are the axes. Only a compiled formula can
/// evaluate the fields, which follow the others.
enum class Variable : int { x, y, z, t, cell, first_field };

inline constexpr std::size_t variable_count = 5;  ///< Without the fields.
inline constexpr int max_fields = 32;

constexpr Variable variable_of_field(int number) {
  return static_cast<Variable>(static_cast<int>(Variable::first_field) + number);
}

constexpr std::optional<int> field_of(Variable variable) {
  const int number = static_cast<int>(variable) - static_cast<int>(Variable::first_field);
  return number >= 0 ? std::optional(number) : std::nullopt;
}

class Variables {
 public:
  Variables() = default;
  Variables(std::initializer_list<Variable> variables) {
    for (const Variable variable : variables) bits_.set(static_cast<std::size_t>(variable));
  }

  bool contains(Variable variable) const { return bits_.test(static_cast<std::size_t>(variable)); }
  /// Whether a value with these inputs may differ along an axis.
  bool differs_along(int axis) const {
    return contains(static_cast<Variable>(axis)) || contains(Variable::cell);
  }
  bool contains_position() const { return differs_along(0) || differs_along(1) || differs_along(2); }
  bool contains_fields() const { return (bits_ >> variable_count).any(); }
  /// Whether a value with these inputs may change during a run.
  bool may_change() const { return contains(Variable::t) || contains_fields(); }
  bool empty() const { return bits_.none(); }
  void merge(const Variables& other) { bits_ |= other.bits_; }

  friend bool operator==(const Variables&, const Variables&) = default;

 private:
  std::bitset<variable_count + max_fields> bits_;
};

/// A formula, held as a list of nodes in which arguments come first and the result comes last.
/// Its constant parts are folded as it is built.
class Expression {
 public:
  /// An operation or a data function of earlier nodes, or else a variable, or else a constant.
  struct Node {
    const Operation* operation = nullptr;
    std::shared_ptr<const DataFunction> function;
    std::array<std::size_t, 3> arguments{};
    std::optional<Variable> variable;
    double constant = 0;
    Variables inputs;

    /// The number of arguments, which is 0 for a variable or a constant.
    int arity() const {
      return operation != nullptr ? operation->arity : static_cast<int>(function != nullptr);
    }

    /// As Operation::apply, for a node that has arguments.
    void apply(const Operands& operands, double* results, Index count) const;

    bool operator==(const Node& other) const;
  };

  explicit Expression(double constant = 0);
  explicit Expression(Variable variable);
  Expression(const Operation& operation, std::vector<Expression> arguments);
  Expression(std::shared_ptr<const DataFunction> function, Expression argument);

  const std::vector<Node>& nodes() const { return nodes_; }

  const Variables& inputs() const { return nodes_.back().inputs; }

  /// Whether it calls a data function with an argument that depends on this variable.
  bool calls_data_of(Variable variable) const;

  /// The value, if it depends on nothing.
  std::optional<double> constant() const;

  /// The part of it whose result is one of its nodes.
  Expression part(std::size_t node) const;

  /// The largest parts whose inputs are wanted, from left to right.
  std::vector<Expression> largest_parts(const std::function<bool(const Variables&)>& is_wanted) const;

  /// With each variable replaced by `replacement(variable)`.
  Expression substituted(const std::function<Expression(Variable)>& replacement) const;

  friend bool operator==(const Expression&, const Expression&) = default;

 private:
  void finish(Node result, std::vector<Expression> arguments);
  std::size_t append(std::vector<Node> nodes);

  std::vector<Node> nodes_;
};

}  // namespace halocline
