#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "mpi/halo/channels.hpp"

namespace halocline {

/// Moves packed messages between the devices of neighbouring ranks:
///
///     download -> MPI -> upload
///
/// A message is cut into chunks, and each moves on as soon as it can, so both directions of the link and the
/// host are busy at once. A path leaves out the copies that it does not need.
///
/// An exchange consists of parts, which are sent and received separately. A part has at most one message for
/// each peer, and gets one as long in return. It must be received before it is sent again.
///
/// Construction and destruction are collective.
class HaloTransfer {
 public:
  /// `capacities` must cover all parts, with each rounded up to message_alignment.
  HaloTransfer(Backend& backend, const Communicator& communicator, const BytesByPeer& capacities,
               const HaloOptions& options);
  ~HaloTransfer();
  HaloTransfer(const HaloTransfer&) = delete;
  HaloTransfer& operator=(const HaloTransfer&) = delete;

  const HaloChannels& channels() const { return channels_; }

  /// Collective. Divides the buffers among parts of these capacities. Nothing may be under way.
  void divide(const std::vector<BytesByPeer>& parts);

  /// Where a part's message is packed before `send`, and where it is unpacked after `receive`.
  std::byte* outbox(int part, int peer) const { return stations(part, peer, parts_[part].turn ^ 1).packed; }
  std::byte* inbox(int part, int peer) const { return stations(part, peer, parts_[part].turn).unpacked; }

  /// The messages leave once the back end has done the work queued so far. `lengths` must name all of the
  /// part's peers, even those that get no bytes.
  void send(int part, const BytesByPeer& lengths);

  /// Work that is queued after this finds the part's messages in their inboxes.
  void receive(int part);

  /// The time that the back end has spent idle in all calls of `receive`.
  double seconds_waited() { return copier_->seconds_waited(); }

 private:
  struct Chunk {
    int peer = 0;
    Stations at;
    std::size_t bytes = 0;
    int payload = 0;  ///< The bytes that MPI carries.

    bool needs_download() const { return bytes > 0 && at.sent != at.packed; }
    bool needs_upload() const { return bytes > 0 && at.unpacked != at.arrived; }
  };

  struct Part {
    BytesByPeer offsets;
    std::unique_ptr<Marker> packed;
    std::unique_ptr<Marker> uploaded;
    std::vector<std::unique_ptr<Marker>> downloaded{};  ///< By chunk.

    // The rest describes the part's latest exchange.
    int turn = 0;
    std::vector<Chunk> chunks{};
    std::vector<MPI_Request> sends{};     ///< One for each chunk that has been sent.
    std::vector<MPI_Request> receives{};  ///< Empty until they are posted.
    std::size_t arrivals = 0;
    bool has_started_downloads = false;
    bool has_uploads = false;
  };

  Stations stations(int part, int peer, int turn) const;
  std::vector<Chunk> cut_into_chunks(int part, const BytesByPeer& lengths) const;
  void wait_for_all_devices();
  void progress();
  void start_downloads(Part& part);
  void post_receives(int part);
  bool send_next(int part);
  void upload_arrived(Part& part);
  static bool is_complete(Part& part);

  Backend& backend_;
  Communicator communicator_;  ///< A copy, so that the messages of two exchanges cannot be confused.
  HaloChannels channels_;
  std::size_t most_chunk_bytes_;
  std::unique_ptr<AsyncCopier> copier_;
  std::vector<Part> parts_;
  std::deque<int> under_way_;  ///< Parts, in the order in which they were sent.
  std::vector<int> arrived_;
};

}  // namespace halocline
