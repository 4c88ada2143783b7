// The equations that the elliptic solver takes. For each cell,
//
//     sum over its faces of conductance (u - neighbour) + (sink + shift capacity) u = load
//
// Two cells must give the face between them the same conductance. No conductance may be negative.
#pragma once

#include <functional>
#include <span>
#include <variant>
#include <vector>

#include "core/location.hpp"

namespace halocline {

struct CellTerms {
  /// Towards the neighbours along each axis. They are zero at a wall, and on a periodic axis of one cell.
  std::array<double, axis_count> lower{};
  std::array<double, axis_count> upper{};
  /// The conductance to walls and surfaces along each axis. It adds to the sink.
  std::array<double, axis_count> boundary{};
  double sink = 0;
  double capacity = 0;
};

/// Any terms, given for each cell of a small box, with x fastest. Several threads ask at once. The box may
/// reach past a periodic edge, and a cell's terms must not depend on the box.
struct TermsOfCells {
  std::function<void(const Box& box, std::span<CellTerms> terms)> fill;

  /// This saves time, and may be left empty. Within `box_of_kinds`, cells of one kind have the same terms.
  Box box_of_kinds{};
  std::function<std::vector<std::uint16_t>(const Box& box)> kinds{};
};

/// A connected domain whose terms are products of one factor for each axis. It needs far less time and
/// memory.
struct SeparableTerms {
  /// Its coarse levels are in single precision, whose round-off grows with the ratio between a cell's
  /// conductances along two axes. Beyond this ratio, TermsOfCells take fewer iterations.
  static constexpr double most_anisotropy = 3e5;

  struct Axis {
    /// The conductance of each face, over the other axes' volume factors. There is one more than there are
    /// cells. At a wall it is that to the wall. Otherwise it is above zero, and the last repeats the first.
    std::vector<double> faces;
    std::vector<double> volumes;  ///< The axis's factor in each cell's volume.
  };

  std::array<Axis, axis_count> axes;
  double sink = 0;  ///< This and the capacity are for a unit of volume.
  double capacity = 0;
};

struct EllipticOperator {
  /// The cells' widths over the square root of a typical conductivity along each axis. Narrow cells are
  /// merged first.
  std::array<std::vector<double>, axis_count> widths;
  std::variant<SeparableTerms, TermsOfCells> terms;
  Location location = Location::centre;  ///< Of the unknowns. Each counts as a cell, even on a face.
};

}  // namespace halocline
