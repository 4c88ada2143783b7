#include "mpi/halo_exchange.hpp"

#include <limits>

#include "kernels/gpu.hpp"
#include "mpi/session.hpp"

namespace halocline {
namespace {

MPI_Datatype mpi_type_of(Precision precision) {
  return precision == Precision::float64 ? MPI_DOUBLE : MPI_FLOAT;
}

}  // namespace

HaloExchange::HaloExchange(Backend& backend, const Communicator& communicator,
                           const std::vector<HaloLink>& links, Precision precision, HaloRoute route,
                           int most_fields)
    : backend_(backend),
      communicator_(communicator.handle()),
      precision_(precision),
      messages_(lay_out(links, precision, most_fields)),
      outgoing_(allocate(route, most_fields)),
      incoming_(allocate(route, most_fields)),
      courier_(backend.make_courier(links.size())),
      sends_(links.size(), MPI_REQUEST_NULL),
      receives_(links.size(), MPI_REQUEST_NULL),
      arrived_(links.size()) {}

double HaloExchange::bytes(const std::vector<HaloLink>& links, Precision precision) {
  Index cells = 0;
  for (const HaloLink& link : links) cells += link.send.volume();
  return static_cast<double>(cells) * static_cast<double>(bytes_per_value(precision));
}

void HaloExchange::begin(std::span<const FieldView> fields) {
  const ProfilerRange range("begin exchange");
  fields_ = static_cast<int>(fields.size());
  copy_boxes(fields, true);
  courier_->await_queue();
  sent_count_ = 0;
  received_count_ = 0;
  // Where the host computes, it must send now or not at all until `finish`. Otherwise it first returns to
  // queue the work that hides the exchange, since a send can keep it busy for as long as a copy takes.
  if (courier_->runs_beside_host()) return;
  start_downloads();
  while (send_next()) {
  }
}

void HaloExchange::finish(std::span<const FieldView> fields) {
  const ProfilerRange range("finish exchange");
  if (courier_->runs_beside_host()) start_downloads();
  courier_->begin_waiting();
  while (sent_count_ < messages_.size() || received_count_ < messages_.size()) {
    send_next();
    upload_arrived();
  }
  check_mpi(MPI_Waitall(static_cast<int>(sends_.size()), sends_.data(), MPI_STATUSES_IGNORE),
            "sending halos");
  courier_->end_waiting();
  copy_boxes(fields, false);
}

std::vector<HaloExchange::Message> HaloExchange::lay_out(const std::vector<HaloLink>& links,
                                                         Precision precision, int fields) {
  std::vector<Message> messages;
  std::size_t offset = 0;
  for (const HaloLink& link : links) {
    if (link.send.volume() * fields > std::numeric_limits<int>::max()) {
      throw Error("a halo has more cells than one MPI message takes; lower compute.fused_steps");
    }
    messages.push_back({link, offset, link.send.volume() * bytes_per_value(precision)});
    offset += round_up(static_cast<Index>(messages.back().field_bytes * fields), 128);
  }
  return messages;
}

HaloExchange::Buffers HaloExchange::allocate(HaloRoute route, int fields) {
  const std::size_t bytes =
      messages_.empty() ? 0 : messages_.back().offset + messages_.back().field_bytes * fields;
  return {.device = backend_.allocate(bytes, MemoryKind::device),
          .staging = route == HaloRoute::host ? backend_.allocate(bytes, MemoryKind::staging)
                                              : Memory(nullptr, nullptr)};
}

/// A message holds its box of each field, one after the other.
void HaloExchange::copy_boxes(std::span<const FieldView> fields, bool packing) {
  copies_.clear();
  for (const Message& message : messages_) {
    const Box& box = packing ? message.link.send : message.link.receive;
    std::byte* address = (packing ? outgoing_ : incoming_).device.get() + message.offset;
    for (const FieldView& field : fields) {
      const FieldView packed = FieldView::packed(address, box, precision_);
      copies_.push_back(packing ? BoxCopy{field, packed, box} : BoxCopy{packed, field, box});
      address += message.field_bytes;
    }
  }
  backend_.copy(copies_);
}

void HaloExchange::start_downloads() {
  for (std::size_t i = 0; i < messages_.size(); ++i) {
    const Message& message = messages_[i];
    courier_->start_download(i, outgoing_.for_mpi(message), outgoing_.device.get() + message.offset,
                             outgoing_.staging ? message.field_bytes * fields_ : 0);
  }
}

void HaloExchange::post_receives() {
  for (std::size_t i = 0; i < messages_.size(); ++i) {
    const HaloLink& link = messages_[i].link;
    check_mpi(MPI_Irecv(incoming_.for_mpi(messages_[i]), count_of(messages_[i]), mpi_type_of(precision_),
                        link.peer, link.receive_tag, communicator_, &receives_[i]),
              "receiving a halo");
  }
}

/// Sends the next message if it has been downloaded, and says whether it did.
bool HaloExchange::send_next() {
  if (sent_count_ == messages_.size() || !courier_->downloaded(sent_count_)) return false;
  // Not sooner: only now is the last round's unpacking, and with it the use of the buffers, surely over.
  if (sent_count_ == 0) post_receives();
  const Message& message = messages_[sent_count_];
  check_mpi(MPI_Isend(outgoing_.for_mpi(message), count_of(message), mpi_type_of(precision_),
                      message.link.peer, message.link.send_tag, communicator_, &sends_[sent_count_]),
            "sending a halo");
  ++sent_count_;
  return true;
}

void HaloExchange::upload_arrived() {
  int count = 0;
  check_mpi(MPI_Testsome(static_cast<int>(receives_.size()), receives_.data(), &count, arrived_.data(),
                         MPI_STATUSES_IGNORE),
            "receiving halos");
  if (count == MPI_UNDEFINED) return;
  received_count_ += count;
  for (int i = 0; i < count && incoming_.staging; ++i) {
    const Message& message = messages_[arrived_[i]];
    courier_->start_upload(incoming_.device.get() + message.offset, incoming_.for_mpi(message),
                           message.field_bytes * fields_);
  }
}

}  // namespace halocline
