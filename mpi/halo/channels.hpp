#pragma once

#include <array>
#include <map>
#include <vector>

#include "core/halo_route.hpp"
#include "mpi/halo/shared_segments.hpp"

namespace halocline {

/// Bytes, for each rank that this one exchanges with.
using BytesByPeer = std::map<int, std::size_t>;

/// Messages start at multiples of this many bytes.
inline constexpr Index message_alignment = 256;

/// The four places where a message is on its way. Where two in a row are the same, nothing is copied.
///
///     path       packed          sent                 arrived               unpacked
///     messages   device buffer   pinned buffer        pinned buffer         device buffer
///     window     device buffer   the sender's window  the sender's window   device buffer
///     peer       the sender's device buffer, for all three                  device buffer, or the same
///     device     device buffer, for both              device buffer, for both
struct Stations {
  std::byte* packed = nullptr;
  std::byte* sent = nullptr;
  std::byte* arrived = nullptr;
  std::byte* unpacked = nullptr;

  Stations shifted(std::size_t offset) const {
    return {packed + offset, sent + offset, arrived + offset, unpacked + offset};
  }
};

/// The way to and from one other rank, or this one itself.
struct Channel {
  HaloPath path = HaloPath::messages;
  /// Exchanges use these in turn. They differ where the peer reads in place, so that one message can be
  /// written while the last is still being read.
  std::array<Stations, 2> turns{};

  /// Whether MPI carries only an empty message, which says that the real one is ready.
  bool is_read_in_place() const { return path == HaloPath::window || path == HaloPath::peer; }
};

/// Chooses the path to each peer, and owns its buffers. A pair of ranks that cannot have the path of its
/// route falls back, from peer to window to messages.
///
/// Construction and destruction are collective.
class HaloChannels {
 public:
  /// Two ranks must give each other the same capacity. The route must not be `automatic`.
  HaloChannels(Backend& backend, const Communicator& communicator, const BytesByPeer& capacities,
               const HaloOptions& options);

  const Channel& at(int peer) const { return channels_.at(peer); }

  /// Collective. The report on an exchange in which this rank sends these bytes.
  HaloReport report(const BytesByPeer& sent) const;

 private:
  void try_in_place(HaloPath path, std::size_t least_bytes);
  void connect(HaloPath path, SharedSegments& segments, const BytesByPeer& offsets);
  void adopt(int peer, HaloPath path, const Stations& first, bool is_local);
  void note_fallback(HaloPath path, const std::string& reason);
  void allocate_private_buffers();

  Backend& backend_;
  const Communicator& communicator_;
  Communicator node_;
  std::map<int, int> node_ranks_;  ///< Of the ranks on this node.
  BytesByPeer capacities_;
  bool copies_within_card_;
  std::map<int, Channel> channels_;
  std::map<HaloPath, std::string> fallbacks_;
  std::vector<std::unique_ptr<SharedSegments>> segments_;
  std::vector<Memory> buffers_;
};

}  // namespace halocline
