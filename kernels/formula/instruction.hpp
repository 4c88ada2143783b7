// The instructions of a program, for host and device code.
#pragma once

#include "kernels/formula/operations.hpp"

namespace halocline::formula {

enum class Operation : std::uint8_t {
#define HALOCLINE_LIST(name, cost) name,
  HALOCLINE_FOR_EACH_FUNCTION(HALOCLINE_LIST)
#undef HALOCLINE_LIST
  // These two have the same value for as long as the program lives. Only a literal is in its source text.
  literal,
  constant,
  input,  ///< A number that each call gives.
  load,
  gather,
  piecewise,
  // A root's search begins with its unknown. The instructions between the two are repeated until it is done.
  unknown,
  root,
};

constexpr bool is_function(Operation operation) { return operation < Operation::literal; }

/// From a cell to one of its neighbours.
using Offset = std::array<int, axis_count>;

/// Sets one register from others.
struct Instruction {
  Operation operation = Operation::literal;
  int result = 0;
  std::array<int, 3> arguments{};
  /// The input, array or table that it reads. For a root, the place of its unknown in the program.
  int source = 0;
  Offset offset{};
};

template <auto Function>
constexpr int arity_of() {
  if constexpr (requires { Function(0.0); }) return 1;
  if constexpr (requires { Function(0.0, 0.0); }) return 2;
  return 3;
}

/// Leaves out the arguments that the function does not take.
template <auto Function>
HALOCLINE_HOST_DEVICE double call_function(double first, double second, double third) {
  if constexpr (arity_of<Function>() == 1) {
    return Function(first);
  } else if constexpr (arity_of<Function>() == 2) {
    return Function(first, second);
  } else {
    return Function(first, second, third);
  }
}

/// The operation must be a function.
HALOCLINE_HOST_DEVICE double apply_function(Operation operation, double first, double second, double third) {
  switch (operation) {
#define HALOCLINE_CASE(name, cost) \
  case Operation::name:            \
    return call_function<math::name>(first, second, third);
    HALOCLINE_FOR_EACH_FUNCTION(HALOCLINE_CASE)
#undef HALOCLINE_CASE
    default:
      return math::not_a_number();
  }
}

}  // namespace halocline::formula
