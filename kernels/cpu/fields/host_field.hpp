#pragma once

#include <vector>

#include "kernels/cpu/fields/host_loops.hpp"

namespace halocline {

/// Doubles for the cells of a small box, on the host.
class HostField {
 public:
  HostField() = default;
  explicit HostField(const Box& box) : box_(box), values_(box.volume()) {}

  /// Sets each cell to `value(cell)`, in parallel.
  template <class Value>
  HostField(const Box& box, const Value& value) : HostField(box) {
    cpu::for_each_line(box, [&](const cpu::Line& line) {
      const cpu::Strided<double> values = line.in<double>(view());
      for (Index i = 0; i < line.length; ++i) values[i] = value(line.cell(i));
    });
  }

  const Box& box() const { return box_; }
  FieldView view() { return FieldView::packed(values_.data(), box_, Precision::float64); }

  double operator[](const Index3& cell) const { return values_[offset(cell)]; }
  double& operator[](const Index3& cell) { return values_[offset(cell)]; }

 private:
  Index offset(const Index3& cell) const {
    return FieldView::packed(nullptr, box_, Precision::float64).offset(cell);
  }

  Box box_;
  std::vector<double> values_;
};

}  // namespace halocline
