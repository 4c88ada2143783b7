#pragma once

#include <span>

#include "kernels/backend.hpp"

namespace halocline {

/// Brings the values of a fixed list of cells to the host, with one kernel for all of them.
class CellReader {
 public:
  CellReader(Backend& backend, std::span<const Index3> cells);

  /// The field's values in the order of the cells, valid until the next call.
  std::span<const double> read(const FieldView& field);

 private:
  Backend& backend_;
  std::size_t count_;
  Memory cells_;
  Memory values_;
};

}  // namespace halocline
