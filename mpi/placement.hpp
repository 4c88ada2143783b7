#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/nodes/block_placement.hpp"
#include "core/run_settings.hpp"
#include "kernels/gpu.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

/// Where one rank runs.
struct RankPlace {
  std::string host;
  int node = 0;  ///< The lowest rank on the same node.
  int node_rank = 0;
  int threads = 1;
  bool shares_core = false;
  std::string processor;
  bool on_gpu = false;  ///< If false, the rest is not set.
  int device = 0;       ///< The CUDA device number.
  GpuDescription gpu;
  std::vector<std::string> visible_gpus;  ///< The UUIDs of all the cards that the rank sees.
  int allotted_gpus = 0;                  ///< How many cards Slurm has given the job on this node.
};

/// Where all the ranks run. Every rank holds an identical copy.
struct Placement {
  std::vector<RankPlace> ranks;
  std::string why_no_gpu;  ///< The reason, if `backend: auto` fell back to the CPU.
  HaloRoute halo_route = HaloRoute::host;

  bool on_gpu() const { return ranks.front().on_gpu; }
  std::string backend_name() const;
  int nodes() const;
  NodeOfRank node_of_rank() const;
  int distinct_gpus() const;
  bool shares_cards() const { return on_gpu() && distinct_gpus() < std::ssize(ranks); }
  bool shares_cores() const;

  /// The ranks on the same card as `rank`, or on its node on the CPU back end, itself included.
  std::vector<int> ranks_sharing_memory_with(int rank) const;

  /// The distinct models of GPU, or of processor on the CPU back end.
  std::vector<std::string> device_names() const;

  /// "4 ranks on 1 GPU (NVIDIA H100)" or "2 ranks of 8 threads (AVX2)".
  std::string describe() const;
};

/// Collective. Each rank's node, numbered as in RankPlace::node.
NodeOfRank find_nodes(const Communicator& communicator);

/// A rank's share of the processors it may run on, given how many of the node's ranks may run on each.
double processor_share(const std::vector<int>& allowed, const std::vector<int>& ranks_per_processor);

/// Collective. Chooses the back end, gives each rank the device node_rank % gpus_per_node, and sets its
/// thread count. A setting that cannot be met throws a SharedError, which cites its line from `keys`.
Placement place_ranks(const Communicator& communicator, const ComputeSettings& compute,
                      const KeyLocations& keys, const GpuInventory& inventory);

/// As above, with the GPUs that each rank finds. The CPU back end never touches the driver.
Placement place_ranks(const Communicator& communicator, const ComputeSettings& compute,
                      const KeyLocations& keys);

/// As above, for a command that has no case.
Placement place_ranks(const Communicator& communicator, BackendChoice choice);

/// Collective. Binds this rank to its device and returns the back end there.
std::unique_ptr<Backend> open_backend(const Communicator& communicator, const Placement& placement);

/// Collective. As `open_backend` on the root. The other ranks get the CPU back end.
std::unique_ptr<Backend> open_device_on_root_only(const Communicator& communicator,
                                                  const Placement& placement);

/// The memory that is free where this rank computes, once its back end is open.
double free_device_bytes(const Placement& placement);

}  // namespace halocline
