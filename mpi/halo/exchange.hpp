#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/halo_layout.hpp"
#include "mpi/halo/transfer.hpp"

namespace halocline {

/// A field, and which of its ghost cells are needed.
struct ExchangedField {
  FieldView view;
  std::optional<StencilReach> reach{};  ///< Empty for all that the links cover.
};

/// Fills some fields' ghost cells from the neighbouring ranks:
///
///     pack -> HaloTransfer -> unpack
///
/// The fields of one exchange may lie at centres or on faces. All that goes to one rank is packed into one
/// message, or into one for each part if the exchange is divided.
///
/// Every operation that changes it is collective, and so is its destruction.
class HaloExchange {
 public:
  static constexpr int most_parts = 8;

  HaloExchange(Backend& backend, const Communicator& communicator, const std::vector<HaloLink>& links,
               Precision precision, const HaloOptions& options, int most_fields = 1);

  /// The bytes that a rank sends in one exchange of one field at cell centres. It receives as many.
  static double bytes(const std::vector<HaloLink>& links, Precision precision);

  /// The most device memory that the buffers take, as a multiple of what one exchange sends.
  static int device_copies(HaloRoute route) {
    return route == HaloRoute::peer || route == HaloRoute::automatic ? 3 : 2;
  }

  const HaloReport& report() const { return report_; }

  /// Sends all parts. Work that is queued until `finish` runs while the messages travel. It may use the
  /// fields' owned cells, but not their ghost cells.
  void begin(std::span<const ExchangedField> fields);
  void begin(std::span<const FieldView> fields);
  void finish();

  /// Replaces the links by pieces of them, in up to most_parts parts. At first there is one part.
  void divide(const std::vector<std::vector<HaloLink>>& parts);

  /// As `begin` and `finish`, for one part. A part must be received before it is sent again.
  void send(int part, std::span<const ExchangedField> fields);
  void receive(int part);

  /// The time that the back end has spent idle while messages were on their way.
  double seconds_waited() { return transfer_->seconds_waited(); }

 private:
  /// A message holds its links' boxes in the order of their direction of travel, which both ranks know.
  struct Part {
    std::vector<HaloLink> by_send_tag;
    std::vector<HaloLink> by_receive_tag;
    std::vector<ExchangedField> fields{};  ///< Of the exchange that is under way.
  };

  enum class Direction { pack, unpack };

  BytesByPeer capacities(const std::vector<HaloLink>& links) const;
  BytesByPeer copy_boxes(int part, Direction direction);

  Backend& backend_;
  Precision precision_;
  int most_fields_;
  std::unique_ptr<HaloTransfer> transfer_;
  HaloReport report_;
  std::vector<Part> parts_;
  std::vector<BoxCopy> copies_;
};

}  // namespace halocline
