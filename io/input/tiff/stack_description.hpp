// What ImageJ, tifffile and OME say about a stack, in the description of its first page.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "io/input/stored_array.hpp"
#include "io/input/tiff/page.hpp"

namespace halocline::tiff {

struct StackDescription {
  /// The axes along which the pages follow each other, slowest first. All are longer than 1.
  std::vector<Dimension> dimensions{};

  /// Whether the writer may have left out all directories but the first, with the pages in one piece.
  bool may_have_one_directory = false;

  /// Whether ImageJ shows other values than the stored ones.
  bool is_calibrated = false;

  Index page_count() const;
};

/// Gives no dimensions for a description of another kind. Throws Error for one that contradicts itself, or
/// whose order of pages is not known.
StackDescription read_description(const DataFile& file, const PageList& list);

/// The axis of a stack about which nothing else is known.
Dimension page_dimension(Index length);

}  // namespace halocline::tiff
