#include "solver/run/halo_advice.hpp"

#include <fmt/format.h>

#include "core/halo_description.hpp"

namespace halocline {
namespace {

using Advice = std::vector<std::string>;

/// A change is worth advising if it affects at least this share of the halos.
constexpr double notable_share = 0.2;

/// With this many steps between exchanges, their latency no longer counts.
constexpr int ample_fused_steps = 8;

void advise_within_nodes(const HaloCircumstances& run, Advice& advice) {
  const double bytes_of_a_rank = (total_bytes(run.report) - run.report.bytes_between_nodes) / run.ranks;
  const bool would_take_a_window =
      bytes_of_a_rank >= static_cast<double>(run.compute.halo_limits.least_window_bytes);
  if (!run.compute.shared_memory && run.report.route == HaloRoute::host && would_take_a_window)
    advice.emplace_back("set compute.shared_memory=true, so that the ranks of a node read halos in place");
  if (run.on_gpu && run.compute.halo_route == HaloRoute::host) {
    advice.emplace_back(
        "set compute.halo_exchange=peer, to copy from card to card within a node, or auto, to time the "
        "routes");
  }
}

void advise_between_nodes(const HaloCircumstances& run, Advice& advice) {
  if (!run.on_gpu || run.report.uses(HaloPath::device)) return;
  if (!run.mpi_is_cuda_aware) {
    advice.emplace_back(
        "use a CUDA-aware MPI with compute.halo_exchange=device, to skip the host between nodes");
  } else if (run.compute.halo_route != HaloRoute::automatic) {
    advice.emplace_back("set compute.halo_exchange=device, to skip the host between nodes");
  }
}

void advise_on_routes(const HaloCircumstances& run, Advice& advice) {
  if (!run.report.fallbacks.empty())
    advice.emplace_back("see the warnings at the start: the halos had to take a slower path");
  const double between_nodes = run.report.bytes_between_nodes / total_bytes(run.report);
  if (1 - between_nodes >= notable_share) advise_within_nodes(run, advice);
  if (between_nodes >= notable_share) advise_between_nodes(run, advice);
}

void advise_on_rounds(const HaloCircumstances& run, Advice& advice) {
  // The CPU back end has nothing that moves halos while it computes.
  if (run.on_gpu && !run.compute.overlap)
    advice.emplace_back("set compute.overlap=true, to compute while the halos travel");
  if (run.compute.fused_steps == run.fused_steps && run.fused_steps < ample_fused_steps)
    advice.emplace_back("set compute.fused_steps=auto, to exchange as seldom as the equation allows");
  if (run.automatic_halo_ratio <= 1 - notable_share) {
    advice.push_back(fmt::format("set compute.decomposition=auto: {} blocks have {:.0f}% fewer halo cells",
                                 run.automatic_blocks, 100 * (1 - run.automatic_halo_ratio)));
  }
}

}  // namespace

std::vector<std::string> halo_advice(const HaloCircumstances& run) {
  if (!run.report.route) return {};
  // Ranks that take turns wait for each other's arithmetic, however fast the halos are.
  if (run.shares_cards)
    return {"start one rank for each GPU: ranks that share a card wait for their turn on it, not for halos"};
  Advice advice;
  if (run.shares_cores && run.ranks > 1) {
    advice.emplace_back("give each thread a core: ranks that share cores wait for their turn on them");
    if (!run.on_gpu) return advice;
  }
  if (run.compute.loopback)
    advice.emplace_back(
        "set compute.loopback=false, unless you are measuring: no rank needs halos from itself");
  advise_on_routes(run, advice);
  advise_on_rounds(run, advice);
  if (run.ranks > 1)
    advice.emplace_back("use fewer ranks or a larger grid: a larger block computes more for each halo cell");
  return advice;
}

}  // namespace halocline
