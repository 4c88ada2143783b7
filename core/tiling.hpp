// Cutting boxes into smaller ones.
#pragma once

#include <vector>

#include "core/box.hpp"

namespace halocline {

/// Disjoint boxes that cover the part of `outer` outside `inner`, which it contains.
std::vector<Box> subtract(const Box& outer, const Box& inner);

/// Cuts `box` into pieces no larger than `largest` on each axis, with x varying fastest.
std::vector<Box> cut_into_tiles(const Box& box, const Index3& largest);

/// A box of at most `most_cells` cells at the lower corner of `box`. It consists of whole planes if a plane
/// fits, else of whole rows if a row fits.
Box first_slab(const Box& box, Index most_cells);

/// Cuts `box` into pieces shaped like its first slab.
std::vector<Box> cut_into_slabs(const Box& box, Index most_cells);

}  // namespace halocline
