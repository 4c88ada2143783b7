#pragma once

namespace halocline::cuda {

/// Strips and tiles start on a multiple of this many columns, which is 16-byte aligned in both precisions.
inline constexpr int column_alignment = 4;

}  // namespace halocline::cuda
