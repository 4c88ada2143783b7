// Unpacks a strip or a tile.
#pragma once

#include <vector>

#include "io/input/tiff/page.hpp"

namespace halocline::tiff {

/// Of the decoded chunks that are kept of one file, and so also of a single chunk.
inline constexpr Index most_decoded_bytes = Index{256} << 20;

/// Rows of the page's `chunk_width` pixels, of the format's `decoded_type`.
using Chunk = std::vector<std::byte>;

/// Chunks are numbered row by row within their page. Throws Error if this one is damaged or too large.
Chunk decode_chunk(TiffFile& tiff, const PageList& list, Index page_number, Index chunk_number);

}  // namespace halocline::tiff
