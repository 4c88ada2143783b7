#pragma once

#include <cstddef>
#include <memory>

#include "kernels/backend.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

/// A segment of memory for each rank of a node, which the other ranks can read in place.
///
/// Destruction is collective, and no device may still be using a segment. The back end and the communicator
/// must outlive it.
class SharedSegments {
 public:
  /// Every range that is opened starts and ends at a multiple of this, which is a multiple of any page size.
  static constexpr std::size_t granule = std::size_t{1} << 16;

  virtual ~SharedSegments() = default;

  /// Makes a range of a rank's segment usable by this rank's device. Ranges must not overlap. Throws an Error
  /// if that is impossible.
  virtual std::byte* open(int node_rank, std::size_t offset, std::size_t bytes) = 0;

  /// Whether this rank's kernels read that rank's segment as fast as their own memory.
  virtual bool is_local(int node_rank) const = 0;
};

// These are collective. If any rank cannot have its segment, all throw a SharedError that says why.

/// Segments of host memory, in an MPI shared window.
std::unique_ptr<SharedSegments> share_host_memory(Backend& backend, const Communicator& node,
                                                  std::size_t bytes);

/// Segments of the memory in which the back end computes. A GPU's are opened through CUDA IPC.
std::unique_ptr<SharedSegments> share_device_memory(Backend& backend, const Communicator& node,
                                                    std::size_t bytes);

}  // namespace halocline
