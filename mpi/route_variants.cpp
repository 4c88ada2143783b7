#include "mpi/route_variants.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mpi/session.hpp"

namespace halocline {

std::optional<std::string> why_impossible(const RouteVariant& variant, const Backend& backend,
                                          const Communicator& communicator) {
  if (variant.route != HaloRoute::device || !communicator.any(backend.is_gpu() && !mpi_is_cuda_aware()))
    return {};
  return "MPI is not CUDA-aware";
}

std::optional<std::string> why_not_taken(const RouteVariant& variant, const HaloReport& report) {
  const std::string fallbacks = fmt::format("{}", fmt::join(report.fallbacks, "; "));
  if (variant.route == HaloRoute::host) {
    // Small messages and those between nodes take no window, and that is still this route.
    return fallbacks.empty() || report.uses(HaloPath::window) ? std::nullopt : std::optional(fallbacks);
  }
  if (report.uses(variant.route == HaloRoute::peer ? HaloPath::peer : HaloPath::device)) return {};
  return fallbacks.empty() ? "no rank has a neighbour on its node" : fallbacks;
}

}  // namespace halocline
