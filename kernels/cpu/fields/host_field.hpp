#pragma once

#include <span>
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

  static HostField filled(const Box& box, double value) {
    HostField field;
    field.box_ = box;
    field.values_.assign(box.volume(), value);
    return field;
  }

  const Box& box() const { return box_; }
  std::span<const double> values() const { return values_; }  ///< With x fastest.
  std::span<double> values() { return values_; }
  FieldView view() { return FieldView::packed(values_.data(), box_, Precision::float64); }

  cpu::Strided<const double> along(const cpu::Line& line) const {
    const Index first = box_.offset_of(line.start);
    return {&values_[first], box_.offset_of(line.cell(1)) - first};
  }

  double operator[](const Index3& cell) const { return values_[box_.offset_of(cell)]; }
  double& operator[](const Index3& cell) { return values_[box_.offset_of(cell)]; }

 private:
  Box box_;
  std::vector<double> values_;
};

}  // namespace halocline
