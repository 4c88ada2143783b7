#pragma once

#include <vector>

#include "core/halo_layout.hpp"
#include "core/run_settings.hpp"
#include "kernels/backend.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

/// Fills some fields' ghost cells from the neighbouring ranks, in one round:
///
///     pack -> download -> MPI -> upload -> unpack
///
/// One call of FieldKernels::copy packs all the messages, and one unpacks them. In between, each message
/// moves on as soon as it can, so the copies of one overlap with the MPI transfer of another. With
/// HaloRoute::device, MPI reads and writes the packed device buffers itself.
///
/// The fields of one exchange may lie at centres or on faces. Each neighbour gets one message for all of
/// them.
class HaloExchange {
 public:
  HaloExchange(Backend& backend, const Communicator& communicator, const std::vector<HaloLink>& links,
               Precision precision, HaloRoute route, int most_fields = 1);

  /// The bytes that a rank sends in one exchange of one field at cell centres. It receives as many.
  static double bytes(const std::vector<HaloLink>& links, Precision precision);

  bool empty() const { return messages_.empty(); }
  const HaloReport& report() const { return report_; }

  /// Collective. Work queued between these two calls runs while the messages travel. It may read the fields'
  /// owned cells, but must neither use their ghost cells nor write to the fields.
  void begin(std::span<const FieldView> fields);
  void finish(std::span<const FieldView> fields);

  /// The time that the back end has spent idle in all calls of `finish`.
  double seconds_waited() { return copier_->seconds_waited(); }

 private:
  struct Message {
    HaloLink link;
    std::size_t offset = 0;  ///< In bytes, the same in the device and staging buffers of both directions.
    std::size_t bytes = 0;   ///< The message's length in the exchange that is under way.
  };

  /// One direction's packed messages. Without staging, MPI uses the device buffer.
  struct Buffers {
    Memory device;
    Memory staging;

    std::byte* for_mpi(const Message& message) const {
      return (staging ? staging : device).get() + message.offset;
    }
  };

  std::size_t capacity_of(const HaloLink& link) const;
  std::vector<Message> lay_out(const std::vector<HaloLink>& links) const;
  Buffers allocate(HaloRoute route);
  void pack(std::span<const FieldView> fields);
  void unpack(std::span<const FieldView> fields);
  int count_of(const Message& message) const {
    return static_cast<int>(message.bytes / bytes_per_value(precision_));
  }
  void start_downloads();
  void post_receives();
  bool send_next();
  void upload_arrived();

  Backend& backend_;
  MPI_Comm communicator_;
  Precision precision_;
  int most_fields_;
  std::vector<Message> messages_;
  Buffers outgoing_;
  Buffers incoming_;
  std::unique_ptr<AsyncCopier> copier_;
  std::vector<BoxCopy> copies_;
  std::vector<MPI_Request> sends_;
  std::vector<MPI_Request> receives_;
  std::vector<int> arrived_;

  HaloReport report_;
  std::size_t sent_count_ = 0;
  std::size_t received_count_ = 0;
};

}  // namespace halocline
