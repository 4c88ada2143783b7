#include "mpi/halo/box_exchanges.hpp"

#include "core/stopwatch.hpp"
#include "mpi/halo/route_choice.hpp"

namespace halocline {
namespace {

std::map<int, Index> values_by_peer(const std::vector<PeerBox>& boxes) {
  std::map<int, Index> values;
  for (const auto& [peer, box] : boxes) values[peer] += box.volume();
  return values;
}

/// Calls `visit(view)` for each box, with its place in the message that starts at `start_of(peer)`.
template <class Start, class Visit>
void visit_messages(const std::vector<PeerBox>& boxes, Precision precision, const Start& start_of,
                    const Visit& visit) {
  BytesByPeer used;
  for (const auto& [peer, box] : boxes) {
    visit(FieldView::packed(start_of(peer) + used[peer], box, precision));
    used[peer] += box.volume() * bytes_per_value(precision);
  }
}

}  // namespace

BytesByPeer BoxExchanges::Part::bytes(Precision precision) const {
  BytesByPeer result;
  for (const auto& [peer, values] : longest) result[peer] = values * bytes_per_value(precision);
  return result;
}

BoxExchanges::Number BoxExchanges::add(BoxRoutes routes, Precision widest) {
  std::map<int, Index> longest = values_by_peer(routes.sends);
  for (const auto& [peer, values] : values_by_peer(routes.receives))
    longest[peer] = std::max(longest[peer], values);
  parts_.push_back({std::move(routes), widest, std::move(longest)});
  return static_cast<Number>(parts_.size() - 1);
}

void BoxExchanges::open(const HaloOptions& options) {
  std::vector<BytesByPeer> of_parts;
  BytesByPeer capacities;
  for (const Part& part : parts_) {
    for (const auto& [peer, bytes] : of_parts.emplace_back(part.bytes(part.widest)))
      capacities[peer] += round_up(static_cast<Index>(bytes), message_alignment);
  }
  if (!communicator_.any(!capacities.empty())) return;
  const Stopwatch stopwatch;
  transfer_ = open_route(backend_, communicator_, capacities, options);
  transfer_->divide(of_parts);
  report_ = transfer_->channels().report(capacities);
  seconds_to_open_ = stopwatch.seconds();
}

void BoxExchanges::send(Number number, const FieldView& from) {
  if (!moves_anything(number)) return;
  std::vector<BoxCopy> copies;
  visit_messages(
      parts_[number].routes.sends, from.precision, [&](int peer) { return transfer_->outbox(number, peer); },
      [&](const FieldView& message) {
        copies.push_back({from, message, message.box});
      });
  backend_.fields().copy(copies);
  transfer_->send(number, parts_[number].bytes(from.precision));
}

void BoxExchanges::receive(Number number, const FieldView& to) {
  if (!moves_anything(number)) return;
  transfer_->receive(number);
  std::vector<BoxCopy> copies;
  visit_messages(
      parts_[number].routes.receives, to.precision, [&](int peer) { return transfer_->inbox(number, peer); },
      [&](const FieldView& message) {
        copies.push_back({message, to, message.box});
      });
  backend_.fields().copy(copies);
}

}  // namespace halocline
