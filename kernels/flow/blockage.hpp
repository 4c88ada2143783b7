// What the kernels of a flow know of its bodies.
#pragma once

#include "core/index.hpp"

namespace halocline::flow {

/// What bodies do to one cell: they may fill it, and close its faces. The velocity on a closed face is the
/// body's.
class Blockage {
 public:
  constexpr bool is_closed(int axis, int side = lower_side) const {
    return (bits_ & bit_of(axis, side)) != 0;
  }
  constexpr bool is_solid() const { return (bits_ & solid_bit) != 0; }
  constexpr bool is_void() const { return (bits_ & void_bit) != 0; }
  constexpr bool is_free() const { return bits_ == 0; }

  constexpr void close(int axis, int side) { bits_ |= bit_of(axis, side); }
  constexpr void fill(bool with_void) { bits_ |= with_void ? solid_bit | void_bit : solid_bit; }

 private:
  static constexpr unsigned solid_bit = 1U << (axis_count * side_count);
  static constexpr unsigned void_bit = solid_bit << 1U;

  static constexpr unsigned bit_of(int axis, int side) {
    return 1U << static_cast<unsigned>(axis * side_count + side);
  }

  std::uint8_t bits_ = 0;
};

/// One for each stored cell, or none if there are no bodies.
struct Blockages {
  const Blockage* cells = nullptr;

  constexpr bool exist() const { return cells != nullptr; }
  constexpr Blockage operator[](Index offset) const { return exist() ? cells[offset] : Blockage(); }
};

/// Says which bodies take the forces of a cell beside a surface. Bodies have their numbers as materials.
struct SurfaceBodies {
  template <class Value>
  using ByFace = std::array<std::array<Value, side_count>, axis_count>;

  // These two are for the closed faces of a cell of the fluid.
  ByFace<std::uint8_t> face_bodies{};
  /// The fluid beyond the face, as a share of the cell. It is negative if the surface lies within the cell.
  ByFace<float> excesses{};

  std::array<std::uint8_t, axis_count> linked_bodies{};  ///< For each lower face that has surface links.
};

}  // namespace halocline::flow
