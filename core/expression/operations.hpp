#pragma once

#include <span>
#include <string_view>

#include "core/box.hpp"
#include "core/expression/bounds.hpp"

namespace halocline {

/// An argument along a row of cells: a value for each cell, or one for all of them.
struct Operand {
  const double* values = nullptr;
  bool uniform = false;

  double operator[](Index i) const { return values[uniform ? 0 : i]; }
};

using Operands = std::array<Operand, 3>;

/// An operator or function of the expression language.
struct Operation {
  std::string_view name;
  int arity;
  /// Applies the operation along a row. A cell's result does not depend on its place in the row.
  void (*apply)(const Operands& operands, double* results, Index count);
  BoundsRule bound;
};

/// The functions that users call by name.
std::span<const Operation> named_functions();

/// The operation for an operator's symbol or a function's name, or for "negate", "square" or "random". It
/// must exist.
const Operation& operator_named(std::string_view symbol);

}  // namespace halocline
