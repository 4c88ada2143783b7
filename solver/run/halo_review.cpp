#include "solver/run/halo_review.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/halo_description.hpp"
#include "mpi/session.hpp"
#include "solver/run/halo_advice.hpp"
#include "solver/run/layout.hpp"

namespace halocline {
namespace {

double largest_halo(const HaloLayout& layout, const NodeOfRank& nodes) {
  Index largest = 0;
  for (int rank = 0; rank < std::ssize(nodes); ++rank)
    largest = std::max(largest, layout.face_cells_of(rank, nodes).total());
  return static_cast<double>(largest);
}

HaloCircumstances circumstances_of(const Problem& problem, const HaloLayout& layout,
                                   const Placement& placement, const Outcome& outcome) {
  const RunSettings& setup = problem.settings();
  const NodeOfRank nodes = placement.node_of_rank();
  const HaloLayout automatic = setup.compute.decomposition ? make_automatic_layout(problem, nodes) : layout;
  return {.compute = setup.compute,
          .report = outcome.halos,
          .ranks = layout.decomposition().ranks(),
          .on_gpu = placement.on_gpu(),
          .shares_cards = placement.shares_cards(),
          .shares_cores = placement.shares_cores(),
          .mpi_is_cuda_aware = placement.on_gpu() && mpi_is_cuda_aware(),
          .fused_steps = outcome.fused_steps,
          .automatic_blocks = setup.grid.describe(automatic.decomposition().blocks()),
          .automatic_halo_ratio = largest_halo(automatic, nodes) / largest_halo(layout, nodes)};
}

}  // namespace

std::vector<Findings::Line> review_halos(const Problem& problem, const HaloLayout& layout,
                                         const Placement& placement, const Outcome& outcome,
                                         const Timings& earlier) {
  const HaloWait wait{.stepping_seconds = outcome.timings.stepping - earlier.stepping,
                      .waiting_seconds = outcome.timings.halo_wait - earlier.halo_wait};
  if (!outcome.halos.route || !wait.is_long()) return {};
  std::vector<Findings::Line> lines{
      {"waiting", fmt::format("for halos took {} of the stepping", format_share(wait.share()))}};
  for (const std::string& text : halo_advice(circumstances_of(problem, layout, placement, outcome)))
    lines.push_back({"advice", text});
  return lines;
}

}  // namespace halocline
