// A plain, serial solver for a whole grid, written apart from the product's kernels.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "kernels/fields/slab_transfer.hpp"
#include "kernels/transport/diffusion.hpp"

namespace halocline::test {

/// A periodic grid of values. They are stored as doubles, which hold single-precision values exactly.
class Reference {
 public:
  /// A seeded field with no symmetry that could hide a swapped halo.
  Reference(const Index3& cells, Precision precision);

  double operator()(Index x, Index y) const {
    return values_[wrap(y, cells_[1]) * cells_[0] + wrap(x, cells_[0])];
  }

  /// Steps with the operations that docs/method.md gives, so the product must match it bit for bit.
  void advance(Index steps, const DiffusionRates& numbers);

  /// Steps with the textbook's formula in double precision, so the product must match it to round-off.
  void advance_by_textbook(Index steps, const DiffusionRates& numbers);

  /// Copies the cells of `box`, wrapped around the grid, into a back end's field.
  void upload(Backend& backend, const FieldView& field, const Box& box) const;

  /// The number of cells of `box` in which a back end's field is further than `tolerance` from this one.
  Index differences(Backend& backend, const FieldView& field, const Box& box, double tolerance = 0) const;

 private:
  template <class Update>
  void step(const Update& update);

  Index3 cells_;
  Precision precision_;
  std::vector<double> values_;
};

using CellValue = std::function<double(Index x, Index y)>;
using CellVisitor = std::function<void(Index x, Index y, double value)>;

void fill_cells(Backend& backend, const FieldView& field, const Box& box, const CellValue& value);
void visit_cells(Backend& backend, const FieldView& field, const Box& box, const CellVisitor& visit);

}  // namespace halocline::test
