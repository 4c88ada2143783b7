// From the numbers in a file to the values that they stand for.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace halocline {

enum class CellState : std::uint8_t {
  good,
  missing,  ///< The file says that the cell has no value.
  infinite,
  unwritten,  ///< Nothing was written there, and the format makes it 0.
  prefilled,  ///< It holds the value with which the writer had the array filled beforehand.
  replaced,   ///< It was missing, and has the value that the case gives for that.
};
inline constexpr int cell_state_count = 6;

/// The values of a part of an array, in the array's order.
struct StoredValues {
  std::vector<double> values;
  std::vector<CellState> states{};  ///< Empty if all are good.

  CellState state(std::size_t cell) const { return states.empty() ? CellState::good : states[cell]; }
  void mark(std::size_t cell, CellState state) {
    states.resize(values.size(), CellState::good);
    states[cell] = state;
  }
};

/// value * scale + offset.
struct LinearMap {
  double scale = 1;
  double offset = 0;

  /// The identity changes no bits, not even those of -0.
  void apply(std::vector<double>& values) const;
};

struct ValidRange {
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();

  /// False for NaN.
  bool contains(double value) const { return value >= lowest && value <= highest; }

  bool operator==(const ValidRange&) const = default;
};

/// Integers that are stored with the wrong signedness. They stand for the `count` integers from `lowest` on.
struct IntegerRange {
  double lowest = 0;
  double count = 0;

  double wrap(double value) const {
    if (value < lowest) return value + count;
    return value > lowest + (count - 1) ? value - count : value;
  }
};

/// The steps of decoding, in their order.
struct Encoding {
  std::optional<IntegerRange> integers;
  std::vector<double> missing_values;
  std::optional<double> prefill;
  ValidRange valid_packed;
  LinearMap packing;
  ValidRange valid_unpacked;

  /// Unpacks the values, and marks the cells that are missing or prefilled.
  void decode(StoredValues& stored) const;
};

}  // namespace halocline
