#include "solver/block_shape.hpp"

#include "kernels/field.hpp"
#include "mpi/halo_exchange.hpp"

namespace halocline {
namespace {

int deepest_round(const HaloLayout& layout, const Equation& equation, const ComputeSettings& settings) {
  const UpdateKind& kind = equation.kind;
  const int per_step = equation.stages_per_step();
  const int allowed = per_step * std::min(settings.fused_steps.value_or(max_fused_steps), max_fused_steps);
  // Even where a pass takes a single stage, one exchange serves a whole step.
  const int wanted = std::min(allowed, std::max(kind.deepest_pass(), per_step));
  const int fitting = layout.fitting_depth(wanted * kind.radius()) / kind.radius();
  return fitting < per_step ? 1 : fitting - fitting % per_step;
}

}  // namespace

BlockShape::BlockShape(const HaloLayout& layout, const Equation& equation, const ComputeSettings& settings,
                       int rank)
    : depth(deepest_round(layout, equation, settings)),
      stored(layout.stored(rank, depth * equation.kind.radius())),
      keeps_increments(equation.scheme == Scheme::rkl2 || depth < equation.stages_per_step()),
      takes_several_passes(depth > equation.kind.deepest_pass()) {}

double device_bytes(const HaloLayout& layout, const Equation& equation, const ComputeSettings& settings,
                    int rank) {
  const BlockShape shape(layout, equation, settings, rank);
  const int exchanged = shape.keeps_increments ? 2 : 1;
  int fields =
      2 * exchanged + (shape.takes_several_passes ? 3 : 0) + (equation.scheme == Scheme::rkl2 ? 1 : 0);
  for (int index = 0; index < coefficient::count; ++index)
    fields += equation.kind.uses(index) && !equation.uniform[index] ? 1 : 0;
  return fields * Field::bytes(shape.stored, settings.precision) +
         2 * exchanged *
             HaloExchange::bytes(layout.links(rank, shape.depth * equation.kind.radius()),
                                 settings.precision);
}

}  // namespace halocline
