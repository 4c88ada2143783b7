#include "solver/transport/round_shape.hpp"

#include "kernels/fields/field.hpp"
#include "mpi/halo/exchange.hpp"

namespace halocline {
namespace {

/// A round of several passes needs three scratch fields: two that hold the values of alternate stages,
/// and one for the increments.
constexpr int fields_between_passes = 3;

int deepest_round(const HaloLayout& layout, const UpdateKind& kind, int per_step,
                  const ComputeSettings& settings) {
  const int allowed = per_step * std::min(settings.fused_steps.value_or(max_fused_steps), max_fused_steps);
  // Even where a pass takes a single stage, one exchange serves a whole step.
  const int wanted = std::min(allowed, std::max(kind.deepest_pass(), per_step));
  const int fitting = layout.fitting_depth(wanted * kind.radius()) / kind.radius();
  return fitting < per_step ? 1 : fitting - fitting % per_step;
}

/// Adds unused ghost columns, so that a block's own rows start, and the stored rows end, on a multiple of
/// four cells. In double precision that is a 32-byte sector. A GPU stores part of a sector much more slowly
/// than all of it.
Box with_aligned_rows(Box stored, const HaloLayout& layout, int rank, int halo_depth) {
  constexpr Index alignment = 4;
  constexpr Index least_width = 32;  // Narrower blocks gain nothing, and a column might lie beyond a wall.
  if (layout.decomposition().smallest().extent(0) < least_width) return stored;
  const Box owned = layout.owned(rank);
  stored.lower[0] = owned.lower[0] - round_up(owned.lower[0] - stored.lower[0], alignment);
  if (halo_depth > 1 && stored.upper[0] - owned.upper[0] == halo_depth)
    stored.upper[0] = stored.lower[0] + round_up(stored.extent(0), alignment);
  return stored;
}

}  // namespace

RoundShape::RoundShape(const HaloLayout& layout, int rank, const UpdateKind& kind,
                       const StagePattern& pattern, const ComputeSettings& settings)
    : depth(pattern.fuses ? deepest_round(layout, kind, pattern.stages_per_step, settings) : 1),
      stored(
          with_aligned_rows(layout.stored(rank, depth * kind.radius()), layout, rank, depth * kind.radius())),
      keeps_increments(pattern.steps_span_rounds || depth < pattern.stages_per_step),
      // A round reads one set of the exchanged fields and writes another.
      pool_size(2 * exchanged_fields() + (depth > kind.deepest_pass() ? fields_between_passes : 0) +
                pattern.own_fields) {}

double device_bytes_of(const HaloLayout& layout, int rank, const Equation& equation,
                       const StagePattern& pattern, const ComputeSettings& settings) {
  const RoundShape shape(layout, rank, equation.kind, pattern, settings);
  const double sent =
      HaloExchange::bytes(layout.links(rank, shape.depth * equation.kind.radius()), settings.precision);
  return shape.pool_size * Field::bytes(shape.stored, settings.precision) +
         equation.coefficient_bytes(shape.stored, settings.precision) +
         HaloExchange::device_copies(settings.halo_route) * shape.exchanged_fields() * sent;
}

}  // namespace halocline
