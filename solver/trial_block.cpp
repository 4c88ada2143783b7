#include "solver/trial_block.hpp"

#include "core/expression_parser.hpp"
#include "kernels/cpu/host_loops.hpp"
#include "kernels/slab_transfer.hpp"

namespace halocline {

HaloLayout layout_of_equal_blocks(const Index3& block, int ranks) {
  const Index3 blocks = Decomposition::squarest({ranks, ranks, 1}, ranks);
  return {Decomposition({block[0] * blocks[0], block[1] * blocks[1], 1}, blocks), true};
}

TrialBlock::TrialBlock(Backend& backend, const Communicator& communicator, const HaloLayout& layout,
                       const ComputeSettings& settings, const Equation& equation)
    : stepper_(backend, communicator, layout, {equation.kind, equation.scheme, numbers, equation.uniform},
               settings),
      stages_(stages_of(equation.scheme, 1)) {
  Grid grid;
  grid.cells = layout.decomposition().cells();
  const Expression noise = parse_expression("random(1) / 10", {}, {Variable::cell});
  const auto fill = [&](const FieldView& field) {
    if (field.data == nullptr) return;
    SlabTransfer(backend, field.pitch == 0 ? field.box.first_row() : field.box, field.precision)
        .upload(field, [&](const FieldView& slab) { cpu::sample(noise, grid, 0, slab); });
  };
  fill(stepper_.field());
  for (const FieldView& field : stepper_.terms().coefficients) fill(field);
}

}  // namespace halocline
