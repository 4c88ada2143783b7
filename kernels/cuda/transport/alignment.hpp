#pragma once

namespace halocline::cuda {

/// Strips and tiles start on a multiple of this many columns, which is 16-byte aligned in both precisions.
inline constexpr int column_alignment = 4;

/// Two boxes that share tiles are at least this many cells apart, so that no thread holds cells of both.
inline constexpr int least_joined_gap = 16;

}  // namespace halocline::cuda
