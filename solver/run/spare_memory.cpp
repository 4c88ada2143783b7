#include "solver/run/spare_memory.hpp"

#include <sys/resource.h>

#include "core/host.hpp"

namespace halocline {
namespace {

constexpr double least_bytes_left_for_a_rank = 256 << 20;

double peak_resident_bytes() {
  rusage usage{};
  if (getrusage(RUSAGE_SELF, &usage) != 0) throw Error("cannot ask for the memory in use");
  return 1024 * static_cast<double>(usage.ru_maxrss);
}

/// The lowest rank that shares this rank's card.
int first_on_card(const Communicator& communicator, const Placement& placement) {
  return placement.ranks_sharing_memory_with(communicator.rank()).front();
}

}  // namespace

bool can_spare(const Communicator& communicator, const Placement& placement, MemoryKind kind, double bytes) {
  const bool is_on_gpu = placement.on_gpu() && kind == MemoryKind::device;
  const Communicator sharers = communicator.split(is_on_gpu ? first_on_card(communicator, placement)
                                                            : placement.ranks[communicator.rank()].node);
  // The host's figure may be the limit of a control group, against which the ranks' own memory counts.
  const double free_bytes = is_on_gpu ? static_cast<double>(free_gpu_bytes())
                                      : available_host_bytes() - sharers.sum(peak_resident_bytes());
  const double taken = sharers.sum(bytes);
  return !communicator.any(free_bytes - taken <
                           std::max(taken, sharers.size() * least_bytes_left_for_a_rank));
}

}  // namespace halocline
