#pragma once

#include <cstdint>
#include <optional>

#include "core/expression/bounds.hpp"

namespace halocline {

/// A function of one argument that carries data, such as a table, and that an expression can call. Many
/// threads call it at once, so it must not change.
class DataFunction {
 public:
  virtual ~DataFunction() = default;

  /// Gives NaN for NaN.
  virtual double operator()(double argument) const = 0;

  /// What is certain of the value, given that of the argument, whose range may be infinite. A range that is
  /// too wide costs time, and one that is too narrow gives wrong answers. If the argument does not vary over
  /// a stride, as a cell's number does not in time, the range alone is needed.
  virtual Bounds over(const Bounds& argument) const = 0;

  /// Of the data. Two functions with the same checksum count as equal, as when a run is resumed.
  virtual std::uint64_t checksum() const = 0;

  /// The first kink or jump that an argument meets after `from` on its way up or down to `to`, if that is
  /// known. It only speeds up the search for switches.
  virtual std::optional<double> first_switch(double /*from*/, double /*to*/) const { return {}; }
};

}  // namespace halocline
