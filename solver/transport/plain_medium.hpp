#pragma once

#include "kernels/transport/pass.hpp"

namespace halocline {

/// Outside a box, each row of cells has the same medium. A pass can then read it from one row, which stays in
/// the cache, and gets the same bits.
struct PlainMedium {
  Box exceptions;
  Index3 row;  ///< The first cell of a stored row that misses that box.

  /// The terms for the cells outside the box.
  RightHandSide applied_to(RightHandSide terms) const {
    for (int index = 0; index < coefficient::medium_count; ++index) {
      FieldView& view = terms.coefficients[index];
      if (!terms.kind.uses(index) || coefficient::is_flow(index)) continue;
      view.data = static_cast<std::byte*>(view.data) + view.offset(row) * bytes_per_value(view.precision);
      view.varies = {true, false, false};
    }
    return terms;
  }
};

}  // namespace halocline
