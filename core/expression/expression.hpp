#pragma once

#include <bitset>
#include <memory>
#include <optional>
#include <vector>

#include "core/expression/data_function.hpp"
#include "core/expression/operations.hpp"

namespace halocline {

/// What an expression's value can depend on. The first three are the axes.
enum class Variable { x, y, z, t, cell };

inline constexpr std::size_t variable_count = 5;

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
  bool empty() const { return bits_.none(); }
  void merge(const Variables& other) { bits_ |= other.bits_; }

  friend bool operator==(const Variables&, const Variables&) = default;

 private:
  std::bitset<variable_count> bits_;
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

  friend bool operator==(const Expression&, const Expression&) = default;

 private:
  void finish(Node result, std::vector<Expression> arguments);
  std::size_t append(std::vector<Node> nodes);

  std::vector<Node> nodes_;
};

}  // namespace halocline
