// Threaded loops over fields in host memory.
#pragma once

#include "core/expression/expression.hpp"
#include "core/grid.hpp"
#include "kernels/fields/field_kernels.hpp"

namespace halocline::cpu {

/// Below this many cells, waking the threads costs more than they save.
inline constexpr Index least_threaded_cells = 1 << 15;

/// Calls `visit(first cell)` for each row of `box`.
template <class Visit>
void for_each_row(const Box& box, const Visit& visit) {
#pragma omp parallel for schedule(static) if (box.volume() >= least_threaded_cells)
  for (Index row = 0; row < box.rows(); ++row) visit(box.row_start(row));
}

/// Unlike in FieldKernels::copy, the two views may differ in precision.
void copy(const BoxCopy& copy);

void combine(const FieldView& target, const Combination& formula, const FieldView& first,
             const FieldView& second, const Box& box);
FieldStatistics statistics(const FieldView& field, const Box& box, const Index3& counts);
FixedPointSum sum(const FieldView& field, const Box& box, double bound);

/// Fills `target` with an expression's values, evaluated in double precision.
void sample(const Expression& expression, const Grid& grid, double time, const FieldView& target,
            const Stagger& stagger = {});

}  // namespace halocline::cpu
