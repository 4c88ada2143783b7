#include "solver/trial_block.hpp"

#include "core/expression_parser.hpp"
#include "kernels/cpu/host_loops.hpp"
#include "solver/distributed_field.hpp"

namespace halocline {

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
