#include "mpi/halo/exchange.hpp"

#include <stdexcept>

#include "kernels/gpu.hpp"
#include "mpi/halo/route_choice.hpp"

namespace halocline {
namespace {

std::vector<HaloLink> sorted_by(int HaloLink::*tag, std::vector<HaloLink> links) {
  std::ranges::stable_sort(links, {}, tag);
  return links;
}

}  // namespace

HaloExchange::HaloExchange(Backend& backend, const Communicator& communicator,
                           const std::vector<HaloLink>& links, Precision precision,
                           const HaloOptions& options, int most_fields)
    : backend_(backend), precision_(precision), most_fields_(most_fields) {
  BytesByPeer sent;
  for (const HaloLink& link : links) sent[link.peer] += link.send.volume() * bytes_per_value(precision);
  BytesByPeer room = capacities(links);

  for (auto& [peer, bytes] : room) bytes += most_parts * message_alignment;
  transfer_ = open_route(backend, communicator, room, options);
  report_ = transfer_->channels().report(sent);
  divide({links});
}

double HaloExchange::bytes(const std::vector<HaloLink>& links, Precision precision) {
  Index cells = 0;
  for (const HaloLink& link : links) cells += link.send.volume();
  return static_cast<double>(cells) * static_cast<double>(bytes_per_value(precision));
}

/// Enough for the most fields at any location. The pieces of a link together need what the whole link does.
BytesByPeer HaloExchange::capacities(const std::vector<HaloLink>& links) const {
  BytesByPeer bytes;
  for (const HaloLink& link : links) {
    Box with_wall_faces = link.send;
    for (int axis = 0; axis < axis_count; ++axis)
      with_wall_faces.upper[axis] += link.ends_at_wall[axis] ? 1 : 0;
    bytes[link.peer] += with_wall_faces.volume() * most_fields_ * bytes_per_value(precision_);
  }
  return bytes;
}

void HaloExchange::divide(const std::vector<std::vector<HaloLink>>& parts) {
  if (std::ssize(parts) > most_parts) throw std::logic_error("more parts than the exchange has room for");
  std::vector<BytesByPeer> room;
  parts_.clear();
  for (const std::vector<HaloLink>& links : parts) {
    parts_.push_back({sorted_by(&HaloLink::send_tag, links), sorted_by(&HaloLink::receive_tag, links)});
    room.push_back(capacities(links));
  }
  transfer_->divide(room);
}

void HaloExchange::begin(std::span<const ExchangedField> fields) {
  for (int part = 0; part < std::ssize(parts_); ++part) send(part, fields);
}

void HaloExchange::begin(std::span<const FieldView> fields) {
  std::vector<ExchangedField> whole;
  for (const FieldView& field : fields) whole.push_back({field});
  begin(whole);
}

void HaloExchange::finish() {
  for (int part = 0; part < std::ssize(parts_); ++part) receive(part);
}

void HaloExchange::send(int part, std::span<const ExchangedField> fields) {
  if (std::ssize(fields) > most_fields_) throw std::logic_error("more fields than the exchange has room for");
  if (parts_.at(part).by_send_tag.empty()) return;
  const ProfilerRange range("send halos");
  parts_[part].fields.assign(fields.begin(), fields.end());
  transfer_->send(part, copy_boxes(part, Direction::pack));
}

void HaloExchange::receive(int part) {
  if (parts_.at(part).by_receive_tag.empty()) return;
  const ProfilerRange range("receive halos");
  transfer_->receive(part);
  copy_boxes(part, Direction::unpack);
}

/// Copies between the fields and a part's messages, and returns the messages' lengths.
BytesByPeer HaloExchange::copy_boxes(int part, Direction direction) {
  const bool packs = direction == Direction::pack;
  BytesByPeer lengths;
  copies_.clear();
  for (const HaloLink& whole : packs ? parts_[part].by_send_tag : parts_[part].by_receive_tag) {
    std::byte* const start = packs ? transfer_->outbox(part, whole.peer) : transfer_->inbox(part, whole.peer);
    std::size_t& length = lengths[whole.peer];
    for (const auto& [field, reach] : parts_[part].fields) {
      const HaloLink link = reach ? whole.within(*reach) : whole;
      const Box box = packs ? link.sent_values(field.location) : link.received_values(field.location);
      if (box.empty()) continue;
      const FieldView message = FieldView::packed(start + length, box, precision_);
      copies_.push_back(packs ? BoxCopy{field, message, box} : BoxCopy{message, field, box});
      length += box.volume() * bytes_per_value(precision_);
    }
  }
  backend_.fields().copy(copies_);
  return lengths;
}

}  // namespace halocline
