#include "solver/initial_field.hpp"

#include <fmt/format.h>

#include "kernels/cpu/host_loops.hpp"

namespace halocline {
namespace {

template <class Action>
void blaming_the_key(const Case& setup, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    throw setup.keys.error("initial", error.what());
  }
}

/// The offset of the first value that is not finite, or `count`.
template <class Real>
Index first_non_finite(const Real* values, Index count) {
  Real zero_or_nan = 0;
#pragma omp parallel for simd reduction(+ : zero_or_nan) if (parallel : count >= cpu::least_threaded_cells)
  for (Index i = 0; i < count; ++i) zero_or_nan += values[i] * 0;
  if (zero_or_nan == 0) return count;
  return std::find_if(values, values + count, [](Real value) { return !std::isfinite(value); }) - values;
}

}  // namespace

InitialField::InitialField(const Case& setup) : setup_(setup) {
  if (const auto* dataset = std::get_if<DatasetReference>(&setup.initial)) {
    blaming_the_key(setup, [&] { reader_.emplace(*dataset, setup.grid); });
  }
}

void InitialField::fill(const FieldView& slab) const {
  blaming_the_key(setup_, [&] {
    if (reader_) {
      reader_->read(slab);
    } else {
      cpu::sample(std::get<Expression>(setup_.initial), setup_.grid, 0, slab);
    }
    require_finite(slab);
  });
}

void InitialField::require_finite(const FieldView& slab) const {
  const Index offset = with_real_type(slab.precision, [&]<class Real>(Real) {
    return first_non_finite(slab.at<Real>(slab.box.lower), slab.box.volume());
  });
  if (offset == slab.box.volume()) return;
  Index3 cell = slab.box.row_start(offset / slab.pitch);
  cell[0] += offset % slab.pitch;
  throw Error(fmt::format(
      "the field is not finite in {} precision at x = {:g}, y = {:g} (cell {}, {}); it must be in every cell",
      name_of(slab.precision), setup_.grid.centre(0, cell[0]), setup_.grid.centre(1, cell[1]), cell[0],
      cell[1]));
}

}  // namespace halocline
