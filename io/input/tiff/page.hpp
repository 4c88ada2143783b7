// The images of a TIFF file, and where their pixels are.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/input/number_type.hpp"
#include "io/input/tiff/tiff_file.hpp"

namespace halocline::tiff {

/// What all the pages of a stack must share.
struct PageFormat {
  Index width = 0;
  Index height = 0;
  NumberKind kind = NumberKind::unsigned_integer;
  int bits = 0;

  /// Of a decoded pixel, which has at least one byte.
  NumberType decoded_type() const;

  /// Of so many pixels in a row, as they are stored.
  Index row_bytes(Index pixels) const;

  /// "37 x 22 pixels of 8-bit unsigned integers".
  std::string describe() const;

  bool operator==(const PageFormat&) const = default;
};

/// A page is stored in chunks: strips of whole rows, or tiles.
struct Page {
  Index directory = 0;
  Index chunk_width = 0;
  Index chunk_height = 0;
  bool is_tiled = false;
  bool is_compressed = false;
  std::optional<Index> raw_offset{};  ///< Of its pixels, if they are a plain array that needs no decoding.

  /// Tiles are padded beyond the page's edges, but the last strip ends with the page.
  Index rows_of_chunk(Index chunk, const PageFormat& format) const;
};

struct PageList {
  PageFormat format;
  std::vector<Page> pages;   ///< At least one.
  bool is_swapped = false;   ///< Whether the file's byte order is the reverse of this processor's.
  std::string description;   ///< Of the first page.
  std::string no_data_text;  ///< The value with which GDAL marks missing pixels, if it does.
};

/// Visits each directory once, from the first, and leaves out previews. Throws Error unless the pages are
/// alike, have one real number in each pixel, and lie within the file.
PageList list_pages(TiffFile& tiff);

}  // namespace halocline::tiff
