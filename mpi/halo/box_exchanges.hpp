#pragma once

#include "core/box_routes.hpp"
#include "mpi/halo/transfer.hpp"

namespace halocline {

/// Several exchanges of any boxes between ranks, which share one transfer. Unlike in a HaloExchange, a rank
/// may send more or less than it receives, and its peers need not be its neighbours.
///
/// All exchanges are added first, in the same order on all ranks, and then opened together.
class BoxExchanges {
 public:
  using Number = int;

  BoxExchanges(Backend& backend, const Communicator& communicator)
      : backend_(backend), communicator_(communicator) {}

  /// The exchange will have room for values of this precision.
  Number add(BoxRoutes routes, Precision widest);

  /// Collective.
  void open(const HaloOptions& options);

  /// Whether this rank takes part.
  bool moves_anything(Number number) const { return !parts_[number].longest.empty(); }

  /// Work that is queued between these two runs while the messages travel.
  void send(Number number, const FieldView& from);
  void receive(Number number, const FieldView& to);

  void exchange(Number number, const FieldView& field) {
    send(number, field);
    receive(number, field);
  }

  /// Of all the exchanges together.
  const HaloReport& report() const { return report_; }
  double seconds_to_open() const { return seconds_to_open_; }
  double seconds_waited() { return transfer_ ? transfer_->seconds_waited() : 0; }

 private:
  struct Part {
    BoxRoutes routes;
    Precision widest;
    std::map<int, Index> longest;  ///< For each peer, the values in the longer of the two messages.

    BytesByPeer bytes(Precision precision) const;
  };

  Backend& backend_;
  const Communicator& communicator_;
  std::vector<Part> parts_;
  std::unique_ptr<HaloTransfer> transfer_;
  HaloReport report_;
  double seconds_to_open_ = 0;
};

}  // namespace halocline
