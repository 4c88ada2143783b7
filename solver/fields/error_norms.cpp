#include "solver/fields/error_norms.hpp"

namespace halocline {
namespace {

/// Sets each error to `update(error, value, cell)`, for two slabs on the host. A void stays one.
template <class Update>
void update_errors(const FieldView& errors, const FieldView& values, const Update& update) {
  with_real_type(values.precision, [&]<class Real>(Real) {
    cpu::for_each_line(errors.box, [&](const cpu::Line& line) {
      const auto error = line.in<double>(errors);
      const auto value = line.in<Real>(values);
      for (Index i = 0; i < line.length; ++i)
        error[i] = is_void(value[i]) ? void_value<double>
                                     : update(error[i], static_cast<double>(value[i]), line.cell(i));
    });
  });
}

void visit_errors(Subdomain& subdomain, const FieldView& field, const Expression& exact, double time,
                  const SlabTransfer::Visitor& visit) {
  std::vector<double> storage(subdomain.transfer().slab_cells());
  subdomain.transfer().download(field, subdomain.owned(field.location), [&](const FieldView& slab) {
    const FieldView errors = FieldView::packed(storage.data(), slab.box, Precision::float64);
    cpu::sample(exact, subdomain.grid(), time, errors, stagger_of(field.location));
    update_errors(errors, slab,
                  [](double expected, double value, const Index3&) { return value - expected; });
    visit(errors);
  });
}

}  // namespace

ErrorNorms error_norms(Subdomain& subdomain, const FieldView& field, const Expression& exact, double time,
                       std::optional<double> relative_volume) {
  const Index3 counts = subdomain.grid().counts(field.location);

  // Two passes, since a fixed-point sum needs a bound on its terms.
  FieldStatistics extremes;
  visit_errors(subdomain, field, exact, time,
               [&](const FieldView& errors) { extremes.merge(cpu::statistics(errors, errors.box, counts)); });
  extremes = subdomain.communicator().merge(extremes);
  if (!extremes.finite()) return {.l2 = std::nan(""), .max = std::nan("")};
  const double largest = extremes.magnitude();
  if (largest == 0) return {};

  const Grid& grid = subdomain.grid();
  const bool is_weighted = !grid.has_equal_cells() || counts != grid.cells;
  const double bound = is_weighted ? grid.greatest_relative_volume() : 1;
  FixedPointSum squares(bound);
  visit_errors(subdomain, field, exact, time, [&](const FieldView& errors) {
    update_errors(errors, errors, [&](double error, double, const Index3& cell) {
      return (error / largest) * (error / largest) *
             (is_weighted ? grid.relative_volume(cell, field.location) : 1);
    });
    squares.merge(cpu::sum(errors, errors.box, bound));
  });
  squares = subdomain.communicator().merge(squares);
  const double volume = relative_volume.value_or(static_cast<double>(grid.cell_count()));
  const double mean = is_weighted ? squares.total() / volume : squares.mean(static_cast<Index>(volume));
  return {.l2 = largest * std::sqrt(mean), .max = largest};
}

}  // namespace halocline
