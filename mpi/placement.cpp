#include "mpi/placement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <omp.h>

#include <algorithm>
#include <set>

#include "core/backend_names.hpp"
#include "core/host.hpp"
#include "core/text.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "mpi/gather.hpp"
#include "mpi/session.hpp"

namespace halocline {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GpuDescription, name, uuid, major_version, minor_version, multiprocessors,
                                   memory_bytes, threads_per_block, threads_per_multiprocessor,
                                   registers_per_multiprocessor, shared_bytes_per_multiprocessor)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankPlace, host, node, node_rank, threads, shares_core, processor, on_gpu,
                                   device, gpu, visible_gpus, allotted_gpus)

namespace {

/// The processors that this rank may run on. If OpenMP binds threads, it has already narrowed the calling
/// thread's affinity mask, so they are read from OpenMP's places instead.
std::vector<int> processors_of_rank() {
  std::vector<int> processors;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    processors.resize(processors.size() + omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, &*(processors.end() - omp_get_place_num_procs(place)));
  }
  return processors.empty() ? allowed_processors() : processors;
}

double processor_share_on(const Communicator& node) {
  const std::vector<int> allowed = processors_of_rank();
  std::vector<int> ranks_per_processor;
  for (const std::vector<int>& processors : gather_values(node, allowed)) {
    for (const int processor : processors) {
      ranks_per_processor.resize(std::max<std::size_t>(ranks_per_processor.size(), processor + 1));
      ++ranks_per_processor[processor];
    }
  }
  const double share = processor_share(allowed, ranks_per_processor);
  const std::optional<double> quota = processor_quota();
  return quota ? std::min(share, *quota / node.size()) : share;
}

RankPlace place_on_host(const Communicator& communicator) {
  const Communicator node = communicator.split_by_node();
  const auto cores = static_cast<int>(processor_share_on(node) + 1e-6);
  if (std::getenv("OMP_NUM_THREADS") == nullptr) omp_set_num_threads(std::max(cores, 1));
  RankPlace place;
  place.host = host_name();
  place.node = static_cast<int>(node.min(communicator.rank()));
  place.node_rank = node.rank();
  place.threads = omp_get_max_threads();
  place.shares_core = place.threads > cores;
  place.processor = processor_name();
  return place;
}

void require_cuda_aware_mpi(const KeyLocations& keys) {
  const std::optional<std::string> remedy = missing_for_cuda_aware_mpi();
  if (!remedy) return;
  throw keys.error(
      "compute.halo_exchange",
      fmt::format("{} is not CUDA-aware here; use 'host', which stages halos through the host, or {}",
                  mpi_library_name(), *remedy));
}

int choose_device(const RankPlace& place, const ComputeSettings& compute, const KeyLocations& keys,
                  const GpuInventory& inventory, int rank) {
  const auto visible = static_cast<int>(inventory.gpus.size());
  if (visible == 0) {
    throw keys.error(
        "compute.backend",
        fmt::format(
            "{}rank {} on {} has no usable GPU: {}; give every rank a GPU, or choose the cpu back end",
            compute.backend == BackendChoice::automatic ? "some ranks have a GPU, but " : "", rank,
            place.host, inventory.why_none));
  }
  if (compute.gpus_per_node > visible) {
    throw keys.error("compute.gpus_per_node",
                     fmt::format("rank {} on {} sees only {}; lower the number, or use auto", rank,
                                 place.host, count_of(visible, "GPU")));
  }
  if (compute.halo_route == HaloRoute::device) require_cuda_aware_mpi(keys);
  return place.node_rank % compute.gpus_per_node.value_or(visible);
}

std::unique_ptr<Backend> backend_at(const RankPlace& place) {
  if (!place.on_gpu) return make_cpu_backend();
  bind_to_gpu(place.device);
  return make_gpu_backend();
}

template <class Projection>
auto distinct(const std::vector<RankPlace>& ranks, const Projection& project) {
  std::set<std::decay_t<std::invoke_result_t<Projection, const RankPlace&>>> values;
  for (const RankPlace& place : ranks) values.insert(project(place));
  return values;
}

}  // namespace

std::string Placement::backend_name() const {
  return name_of(on_gpu() ? BackendChoice::gpu : BackendChoice::cpu);
}

int Placement::nodes() const {
  return static_cast<int>(distinct(ranks, [](const RankPlace& place) { return place.node; }).size());
}

NodeOfRank Placement::node_of_rank() const {
  NodeOfRank numbers(ranks.size());
  std::ranges::transform(ranks, numbers.begin(), &RankPlace::node);
  return numbers;
}

int Placement::distinct_gpus() const {
  if (!on_gpu()) return 0;
  return static_cast<int>(distinct(ranks, [](const RankPlace& place) { return place.gpu.uuid; }).size());
}

bool Placement::shares_cores() const { return std::ranges::any_of(ranks, &RankPlace::shares_core); }

std::vector<int> Placement::ranks_sharing_memory_with(int rank) const {
  std::vector<int> sharers;
  for (int other = 0; other < std::ssize(ranks); ++other) {
    if (ranks[other].node == ranks[rank].node && ranks[other].gpu.uuid == ranks[rank].gpu.uuid)
      sharers.push_back(other);
  }
  return sharers;
}

std::vector<std::string> Placement::device_names() const {
  const auto names =
      distinct(ranks, [&](const RankPlace& place) { return on_gpu() ? place.gpu.name : place.processor; });
  return {names.begin(), names.end()};
}

std::string Placement::describe() const {
  const std::string rank_count = count_of(std::ssize(ranks), "rank");
  const std::string spread = nodes() > 1 ? fmt::format(" in {} nodes", nodes()) : "";
  if (on_gpu()) {
    return fmt::format("{} on {}{} ({})", rank_count, count_of(distinct_gpus(), "GPU"), spread,
                       fmt::join(device_names(), ", "));
  }
  return fmt::format("{} of {}{} ({})", rank_count, count_of(ranks.front().threads, "thread"), spread,
                     name_of(cpu::available_instruction_sets().back()));
}

NodeOfRank find_nodes(const Communicator& communicator) {
  return gather_values(communicator, static_cast<int>(communicator.split_by_node().min(communicator.rank())));
}

double processor_share(const std::vector<int>& allowed, const std::vector<int>& ranks_per_processor) {
  double share = 0;
  for (const int processor : allowed) share += 1.0 / ranks_per_processor[processor];
  return share;
}

Placement place_ranks(const Communicator& communicator, const ComputeSettings& compute,
                      const KeyLocations& keys, const GpuInventory& inventory) {
  RankPlace place = place_on_host(communicator);
  const bool any_gpu = communicator.any(!inventory.gpus.empty());
  const bool automatic = compute.backend == BackendChoice::automatic;
  if (compute.backend == BackendChoice::gpu || (automatic && any_gpu)) {
    place.device = communicator.together(
        [&] { return choose_device(place, compute, keys, inventory, communicator.rank()); });
    place.on_gpu = true;
    place.gpu = inventory.gpus[place.device];
    for (const GpuDescription& gpu : inventory.gpus) place.visible_gpus.push_back(gpu.uuid);
    place.allotted_gpus = number_in_environment("SLURM_GPUS_ON_NODE").value_or(0);
  }
  return {.ranks = gather_values(communicator, place),
          .why_no_gpu = communicator.broadcast(automatic ? inventory.why_none : ""),
          .halo_route = compute.halo_route};
}

Placement place_ranks(const Communicator& communicator, const ComputeSettings& compute,
                      const KeyLocations& keys) {
  const GpuInventory inventory = communicator.together(
      [&] { return compute.backend == BackendChoice::cpu ? GpuInventory{} : find_gpus(); });
  return place_ranks(communicator, compute, keys, inventory);
}

Placement place_ranks(const Communicator& communicator, BackendChoice choice) {
  ComputeSettings compute;
  compute.backend = choice;
  return place_ranks(communicator, compute, KeyLocations());
}

std::unique_ptr<Backend> open_backend(const Communicator& communicator, const Placement& placement) {
  return communicator.together([&] { return backend_at(placement.ranks[communicator.rank()]); });
}

std::unique_ptr<Backend> open_device_on_root_only(const Communicator& communicator,
                                                  const Placement& placement) {
  return communicator.together(
      [&] { return communicator.is_root() ? backend_at(placement.ranks.front()) : make_cpu_backend(); });
}

double free_device_bytes(const Placement& placement) {
  return placement.on_gpu() ? static_cast<double>(free_gpu_bytes()) : available_host_bytes();
}

}  // namespace halocline
