// Any text is refused with an InputError, or gives an expression whose value in a cell does not depend on
// where in a row the cell is evaluated.
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "core/errors.hpp"
#include "core/expression/parser.hpp"
#include "core/expression/row_evaluator.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocline;
  Expression expression;
  try {
    expression = parse_expression({reinterpret_cast<const char*>(data), size}, {{"a", 2}, {"big", 1e308}},
                                  {Variable::x, Variable::y, Variable::z, Variable::t, Variable::cell});
  } catch (const InputError&) {
    return 0;
  }
  const Grid grid{.dimensions = 3, .cells = {7, 3, 2}, .size = {4, 2, 1}, .origin = {-2, -1, 0}};
  RowEvaluator whole_row(expression, grid, 0.5, 0, 7);
  RowEvaluator one_cell(expression, grid, 0.5, 5, 1);
  const double in_row = whole_row.row(2, 1)[5];
  const double alone = one_cell.row(2, 1)[0];
  if (in_row != alone && !(std::isnan(in_row) && std::isnan(alone))) std::abort();
  return 0;
}
