#include "mpi/halo_exchange.hpp"

#include <limits>
#include <stdexcept>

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
      most_fields_(most_fields),
      messages_(lay_out(links)),
      outgoing_(allocate(route)),
      incoming_(allocate(route)),
      copier_(backend.make_async_copier(links.size())),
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
  if (std::ssize(fields) > most_fields_) throw std::logic_error("more fields than the exchange has room for");
  pack(fields);
  copier_->await_queue();
  sent_count_ = 0;
  received_count_ = 0;
  // On the CPU, send now: the host is about to compute the interior, and could not send again until `finish`.
  // On a GPU, leave the sends to `finish`: a send can block the host for as long as a copy takes, so the
  // caller should first queue the interior's kernels.
  if (copier_->is_asynchronous()) return;
  start_downloads();
  while (send_next()) {
  }
}

void HaloExchange::finish(std::span<const FieldView> fields) {
  const ProfilerRange range("finish exchange");
  if (copier_->is_asynchronous()) start_downloads();
  copier_->begin_waiting();
  while (sent_count_ < messages_.size() || received_count_ < messages_.size()) {
    send_next();
    upload_arrived();
  }
  check_mpi(MPI_Waitall(static_cast<int>(sends_.size()), sends_.data(), MPI_STATUSES_IGNORE),
            "sending halos");
  copier_->end_waiting();
  unpack(fields);
}

/// The bytes of the largest message that a link may have to carry.
std::size_t HaloExchange::capacity_of(const HaloLink& link) const {
  Index values = 0;
  for (const Location location : all_locations)
    values = std::max(values, link.sent_values(location).volume() * most_fields_);
  if (values > std::numeric_limits<int>::max())
    throw Error("a halo has more cells than one MPI message takes; lower compute.fused_steps");
  return values * bytes_per_value(precision_);
}

std::vector<HaloExchange::Message> HaloExchange::lay_out(const std::vector<HaloLink>& links) const {
  std::vector<Message> messages;
  std::size_t offset = 0;
  for (const HaloLink& link : links) {
    messages.push_back({.link = link, .offset = offset});
    offset += round_up(static_cast<Index>(capacity_of(link)), 128);
  }
  return messages;
}

HaloExchange::Buffers HaloExchange::allocate(HaloRoute route) {
  const std::size_t bytes =
      messages_.empty() ? 0 : messages_.back().offset + capacity_of(messages_.back().link);
  return {.device = backend_.allocate(bytes, MemoryKind::device),
          .staging = route == HaloRoute::host ? backend_.allocate(bytes, MemoryKind::staging)
                                              : Memory(nullptr, nullptr)};
}

/// A message holds the link's box of each field, one field after the other. The message received over the
/// same link has the same length.
void HaloExchange::pack(std::span<const FieldView> fields) {
  copies_.clear();
  for (Message& message : messages_) {
    message.bytes = 0;
    for (const FieldView& field : fields) {
      const Box box = message.link.sent_values(field.location);
      std::byte* address = outgoing_.device.get() + message.offset + message.bytes;
      copies_.push_back({.from = field, .to = FieldView::packed(address, box, precision_), .box = box});
      message.bytes += box.volume() * bytes_per_value(precision_);
    }
  }
  backend_.fields().copy(copies_);
}

void HaloExchange::unpack(std::span<const FieldView> fields) {
  copies_.clear();
  for (const Message& message : messages_) {
    std::byte* address = incoming_.device.get() + message.offset;
    for (const FieldView& field : fields) {
      const Box box = message.link.received_values(field.location);
      copies_.push_back({.from = FieldView::packed(address, box, precision_), .to = field, .box = box});
      address += box.volume() * bytes_per_value(precision_);
    }
  }
  backend_.fields().copy(copies_);
}

void HaloExchange::start_downloads() {
  for (std::size_t i = 0; i < messages_.size(); ++i) {
    const Message& message = messages_[i];
    if (outgoing_.staging) {
      copier_->start_download(i, outgoing_.for_mpi(message), outgoing_.device.get() + message.offset,
                              message.bytes);
    } else {
      copier_->skip_download(i);
    }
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
  if (sent_count_ == messages_.size() || !copier_->downloaded(sent_count_)) return false;
  // The receives cannot be posted earlier, because the previous round's uploads and unpacking may still be
  // reading their buffers. This round's first download is queued after those, so they have now finished.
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
    copier_->start_upload(incoming_.device.get() + message.offset, incoming_.for_mpi(message), message.bytes);
  }
}

}  // namespace halocline
