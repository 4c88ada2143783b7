#pragma once

#include "core/index.hpp"

namespace halocline::formula {

/// How the fused kernel of a GPU divides its work. A thread block streams up a strip of columns. Its warps
/// form a pipeline, in which each takes some stages in its registers, and hands its rows on through shared
/// memory.
struct StripShape {
  static constexpr int lanes = 32;
  static constexpr int alignment = 4;

  int radius = 1;
  int columns = 4;  ///< Of each lane.
  int levels = 1;   ///< The stages that each warp takes.
  int warps = 1;
  int parts = 1;  ///< Of the state.

  constexpr int depth() const { return levels * warps; }
  constexpr int width() const { return lanes * columns; }

  /// The columns on each side that a strip reads, but does not store.
  constexpr int margin() const { return static_cast<int>(round_up(Index{depth()} * radius, alignment)); }
  constexpr int core_width() const { return width() - 2 * margin(); }

  /// The rows that a stage reads. The warps hand on as many at a time.
  constexpr int window() const { return 2 * radius + 1; }

  /// The 16-byte chunks of a lane are kept apart, so that a warp's accesses meet no bank twice.
  static constexpr int chunk_pitch = lanes + 4;
  constexpr int chunks_per_lane(int value_bytes) const {
    return static_cast<int>(divide_up(Index{columns} * value_bytes, 16));
  }

  /// Two buffers lie before each warp, and two after the last.
  constexpr int shared_bytes(int value_bytes) const {
    return (warps + 1) * 2 * window() * parts * chunks_per_lane(value_bytes) * chunk_pitch * 16;
  }
};

}  // namespace halocline::formula
