#include "kernels/cpu/fields/host_loops.hpp"

#include "core/expression/row_evaluator.hpp"
#include "core/tiling.hpp"

namespace halocline::cpu {
namespace {

template <class Real, class Reduction>
Reduction reduce(const FieldView& field, const Box& box, const Index3& cells, const Reduction& empty) {
  Reduction total = empty;
#pragma omp parallel if (box.volume() >= least_threaded_cells)
  {
    Reduction partial = empty;
#pragma omp for schedule(static) nowait
    for (Index row = 0; row < box.rows(); ++row) {
      const Index3 start = box.row_start(row);
      const Real* values = field.at<Real>(start);
      const Index first_index = global_index(start, cells);
      for (Index x = 0; x < box.extent(0); ++x) partial.add(values[x], first_index + x);
    }
#pragma omp critical
    total.merge(partial);
  }
  return total;
}

template <class Real>
void sample_tile(const Expression& expression, const Grid& grid, double time, const FieldView& target,
                 const Stagger& stagger, const Box& tile) {
  const Index width = tile.extent(0);
  RowEvaluator evaluator(expression, grid, time, tile.lower[0], width, stagger);
  for (Index row = 0; row < tile.rows(); ++row) {
    const Index3 start = tile.row_start(row);
    const Operand values = evaluator.row(start[1], start[2]);
    Real* destination = target.at<Real>(start);
    for (Index x = 0; x < width; ++x) destination[x] = static_cast<Real>(values[x]);
  }
}

}  // namespace

void copy(const BoxCopy& copy) {
  with_real_type(copy.from.precision, [&]<class From>(From) {
    with_real_type(copy.to.precision, [&]<class To>(To) {
      for_each_row(copy.box, [&](const Index3& start) {
        const From* values = copy.from.at<From>(start);
        std::transform(values, values + copy.box.extent(0), copy.to.at<To>(start),
                       [](From value) { return static_cast<To>(value); });
      });
    });
  });
}

void combine(const FieldView& target, const Combination& formula, const FieldView& first,
             const FieldView& second, const Box& box) {
  with_real_type(target.precision, [&]<class Real>(Real) {
    for_each_row(box, [&](const Index3& start) {
      const Real* values = first.at<Real>(start);
      std::transform(values, values + box.extent(0), second.at<Real>(start), target.at<Real>(start), formula);
    });
  });
}

FieldStatistics statistics(const FieldView& field, const Box& box, const Index3& counts) {
  return with_real_type(
      field.precision, [&]<class Real>(Real) { return reduce<Real>(field, box, counts, FieldStatistics{}); });
}

FixedPointSum sum(const FieldView& field, const Box& box, double bound) {
  return with_real_type(field.precision,
                        [&]<class Real>(Real) { return reduce<Real>(field, box, {}, FixedPointSum(bound)); });
}

void sample(const Expression& expression, const Grid& grid, double time, const FieldView& target,
            const Stagger& stagger) {
  // A tile is narrow enough for the rows of all the expression's nodes to stay in cache. It is tall enough
  // that what depends on x alone, which is evaluated once for each tile, costs little.
  const std::vector<Box> tiles = cut_into_tiles(target.box, {512, 256, target.box.extent(1) < 64 ? 16 : 1});
  with_real_type(target.precision, [&]<class Real>(Real) {
#pragma omp parallel for schedule(dynamic) if (tiles.size() > 1)
    for (const Box& tile : tiles) sample_tile<Real>(expression, grid, time, target, stagger, tile);
  });
}

}  // namespace halocline::cpu
