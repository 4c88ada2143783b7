#pragma once

#include "kernels/backend.hpp"

namespace halocline {

/// Move-only device storage for the cells of a box. Its rows are aligned, unless they are very short.
class Field {
 public:
  static constexpr Index least_aligned_row = 8;

  Field(Backend& backend, const Box& box, Precision precision, Location location = Location::centre)
      : memory_(backend.allocate(static_cast<std::size_t>(bytes(box, precision)), MemoryKind::device)),
        view_{memory_.get(), box, pitch(box, precision), precision, location} {}

  /// A field at cell centres that stores only its distinct cells.
  static Field varying_along(const VaryingAxes& axes, Backend& backend, const Box& box, Precision precision) {
    Field field(backend, distinct_cells_of(box, axes), precision);
    field.view_.box = box;
    field.view_.varies = axes;
    return field;
  }

  static double bytes(const Box& box, Precision precision) {
    return static_cast<double>(pitch(box, precision) * box.rows()) *
           static_cast<double>(bytes_per_value(precision));
  }

  const FieldView& view() const { return view_; }

  /// Long rows are padded to whole cache lines, and short ones only to the 16 bytes of a vector access. The
  /// shortest are not padded, since that could quadruple a field.
  static Index pitch(const Box& box, Precision precision) {
    if (box.extent(0) < least_aligned_row) return box.extent(0);
    const Index alignment = box.extent(0) >= 512 ? 128 : 16;
    return round_up(box.extent(0), alignment / static_cast<Index>(bytes_per_value(precision)));
  }

 private:
  Memory memory_;
  FieldView view_;
};

}  // namespace halocline
