// What a formula's source text is given, where all its arrays are in memory.
#pragma once

#include "kernels/formula/array_layout.hpp"
#include "kernels/formula/root_search.hpp"

namespace halocline::formula {

/// An Array as a type. `Number` is its place among the program's.
template <int Number, class RealType, bool AlongX, bool AlongY, bool AlongZ>
struct ArrayType {
  using Real = RealType;
  static constexpr int number = Number;

  HALOCLINE_HOST_DEVICE static Index place(const ArrayLayout& layout, const Offset& cell) {
    return layout.place(AlongX, AlongY, AlongZ, cell);
  }
};

/// Each list has one spare entry, since it may be empty otherwise.
template <class Formula, int Stages = 1>
struct Arguments {
  std::array<void*, Formula::address_count + 1> addresses;  ///< Of the arrays, and then of the tables.
  std::array<double, Formula::constant_count + 1> constants;
  std::array<std::array<double, Formula::input_count + 1>, Stages> inputs;
};

template <class Formula, int Stages = 1>
struct MemoryCell {
  const Arguments<Formula, Stages>& arguments;
  ArrayLayout layout;
  Offset first;  ///< Of a thread's cells.
  Offset
      shift{};  ///< From that to this one. It is known at compile time, so the cells share their addresses.
  int stage = 0;

  HALOCLINE_HOST_DEVICE double constant(int number) const { return arguments.constants[number]; }
  HALOCLINE_HOST_DEVICE double input(int number) const { return arguments.inputs[stage][number]; }

  HALOCLINE_HOST_DEVICE const double* table(int number) const {
    return static_cast<const double*>(arguments.addresses[number]);
  }

  template <class Type>
  HALOCLINE_HOST_DEVICE typename Type::Real& at(Type /*array*/, Index place) const {
    return static_cast<typename Type::Real*>(arguments.addresses[Type::number])[place];
  }

  template <class Type>
  HALOCLINE_HOST_DEVICE typename Type::Real& at(Type array, int x, int y, int z) const {
    return at(array,
              Type::place(layout, first) + Type::place(layout, {shift[0] + x, shift[1] + y, shift[2] + z}));
  }

  /// As `at`, for an array that holds this part of the state.
  template <class Type>
  HALOCLINE_HOST_DEVICE double state(int /*part*/, Type array, int x, int y, int z) const {
    return at(array, x, y, z);
  }
};

}  // namespace halocline::formula
