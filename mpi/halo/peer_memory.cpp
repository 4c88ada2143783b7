// Shared segments of device memory.
#include <iostream>
#include <map>

#include "kernels/gpu.hpp"
#include "mpi/halo/shared_segments.hpp"

namespace halocline {
namespace {

/// CUDA shares memory in blocks of this size. A smaller segment would share its block with other buffers.
constexpr Index shared_block_bytes = Index{2} << 20;

class PeerSegments final : public SharedSegments {
 public:
  PeerSegments(Backend& backend, const Communicator& node, std::size_t bytes)
      : node_(node),
        own_(node.together([&] {
          return backend.allocate(round_up(static_cast<Index>(bytes) + 1, shared_block_bytes),
                                  MemoryKind::device);
        })),
        handles_(node.gather_to_all(
            node.together([&] { return node.size() > 1 ? export_gpu_memory(own_) : ""; }))),
        cards_(node.gather_to_all(node.together(bound_gpu_uuid))) {}

  /// A segment may be freed only after all the other ranks have closed it.
  ~PeerSegments() override {
    opened_.clear();
    if (std::uncaught_exceptions() > 0) {
      [[maybe_unused]] const std::byte* const kept_until_exit = own_.release();
    } else if (MPI_Barrier(node_.handle()) != MPI_SUCCESS) {
      std::cerr << "warning: MPI failed while waiting for a node's ranks\n";
    }
  }

  PeerSegments(const PeerSegments&) = delete;
  PeerSegments& operator=(const PeerSegments&) = delete;

  std::byte* open(int node_rank, std::size_t offset, std::size_t /*bytes*/) override {
    if (node_rank == node_.rank()) return own_.get() + offset;
    if (!opened_.contains(node_rank)) opened_.emplace(node_rank, import_gpu_memory(handles_[node_rank]));
    return opened_.at(node_rank).get() + offset;
  }

  bool is_local(int node_rank) const override { return cards_[node_rank] == cards_[node_.rank()]; }

 private:
  const Communicator& node_;
  Memory own_;
  std::vector<std::string> handles_;
  std::vector<std::string> cards_;
  std::map<int, Memory> opened_;
};

}  // namespace

std::unique_ptr<SharedSegments> share_device_memory(Backend& backend, const Communicator& node,
                                                    std::size_t bytes) {
  if (!backend.is_gpu()) return share_host_memory(backend, node, bytes);
  return std::make_unique<PeerSegments>(backend, node, bytes);
}

}  // namespace halocline
