#include "solver/trial_block.hpp"

#include "core/expression_parser.hpp"
#include "kernels/cpu/host_loops.hpp"
#include "solver/distributed_field.hpp"

namespace halocline {

HaloLayout layout_of_equal_blocks(const Index3& block, int ranks) {
  const Index3 blocks = Decomposition::squarest({ranks, ranks, 1}, ranks);
  return {Decomposition({block[0] * blocks[0], block[1] * blocks[1], 1}, blocks), true};
}

TrialBlock::TrialBlock(Backend& backend, const Communicator& communicator, const HaloLayout& layout,
                       const ComputeSettings& settings)
    : stepper_(backend, communicator, layout, settings) {
  Grid grid;
  grid.cells = layout.decomposition().cells();
  const Expression noise = parse_expression("random(1)", {}, {Variable::cell});
  DistributedField(backend, communicator, grid, stepper_).fill([&](const FieldView& slab) {
    cpu::sample(noise, grid, 0, slab);
  });
}

}  // namespace halocline
