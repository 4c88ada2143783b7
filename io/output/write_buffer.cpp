#include "io/output/write_buffer.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/tiling.hpp"
#include "mpi/send_and_receive.hpp"

namespace halocline {
namespace {

/// No piece is larger than a whole field.
Index staging_bytes(std::span<const FileShares> fields, Index piece_bytes) {
  Index largest = 0;
  for (const FileShares& shares : fields) largest = std::max(largest, shares.field_bytes());
  return std::min(largest, piece_bytes);
}

std::span<std::byte> bytes_of(const FieldView& packed) {
  return {static_cast<std::byte*>(packed.data), packed.box.volume() * bytes_per_value(packed.precision)};
}

}  // namespace

double WriteBuffer::bytes(std::span<const FileShares> fields, int rank) {
  Index total = 0;
  for (const FileShares& shares : fields) {
    for (const Stretch& values : shares.held_values(rank)) total += values.size() * shares.value_bytes();
  }
  return static_cast<double>(total);
}

WriteBuffer::WriteBuffer(Backend& backend, MemoryKind kind, std::unique_ptr<Backend> downloads,
                         std::span<const FileShares> fields, int rank, Index piece_bytes)
    : backend_(backend),
      downloads_(std::move(downloads)),
      piece_bytes_(piece_bytes),
      outgoing_(backend.allocate(staging_bytes(fields, piece_bytes), MemoryKind::staging)),
      incoming_(backend.allocate(staging_bytes(fields, piece_bytes), MemoryKind::staging)) {
  for (const FileShares& shares : fields) {
    HeldField field{shares};
    for (const Stretch& values : shares.held_values(rank)) {
      field.stretches.push_back({values, backend.allocate(values.size() * shares.value_bytes(), kind)});
      std::byte* address = field.stretches.back().memory.get();
      for (const Box& box : shares.boxes_of(values)) {
        field.views.push_back(FieldView::packed(address, box, shares.precision()));
        address += box.volume() * shares.value_bytes();
      }
    }
    fields_.push_back(std::move(field));
  }
}

void WriteBuffer::capture(const Communicator& communicator, std::size_t field, const FieldView& view) {
  const HeldField& held = fields_[field];
  for (const FieldView& target : held.views) {
    const Box own = target.box.intersection(held.shares.block(communicator.rank()));
    if (!own.empty()) backend_.fields().copy_box({.from = view, .to = target, .box = own});
  }
  for (int distance = 1; distance < communicator.size(); ++distance)
    trade(communicator, held, view, distance);
  backend_.wait();
}

std::byte* WriteBuffer::load(std::size_t field, const Stretch& values) {
  const Index value_bytes = shares(field).value_bytes();
  for (const HeldStretch& held : fields_[field].stretches) {
    if (!held.values.contains(values)) continue;
    std::byte* address = held.memory.get() + (values.begin - held.values.begin) * value_bytes;
    if (!downloads_) return address;
    downloads_->copy_bytes(outgoing_.get(), address, values.size() * value_bytes);
    downloads_->wait();
    return outgoing_.get();
  }
  throw std::logic_error("a rank is to write values that it does not hold");
}

std::vector<Box> WriteBuffer::pieces_of(const Box& box, const FileShares& shares) const {
  return box.empty() ? std::vector<Box>{} : cut_into_slabs(box, piece_bytes_ / shares.value_bytes());
}

/// Sends to the rank that is `distance` further on, and receives from the one as far back. Both ends of a
/// message work out the same pieces in the same order.
void WriteBuffer::trade(const Communicator& communicator, const HeldField& field, const FieldView& view,
                        int distance) {
  const FileShares& shares = field.shares;
  const int destination = wrap(communicator.rank() + distance, communicator.size());
  const int source = wrap(communicator.rank() - distance, communicator.size());
  const auto staged = [&](const Memory& memory, const Box& piece) {
    return FieldView::packed(memory.get(), piece, shares.precision());
  };
  std::vector<BoxCopy> packs;
  for (const Stretch& values : shares.held_values(destination)) {
    for (const Box& box : shares.boxes_of(values)) {
      for (const Box& piece : pieces_of(box.intersection(shares.block(communicator.rank())), shares))
        packs.push_back({.from = view, .to = staged(outgoing_, piece), .box = piece});
    }
  }
  std::vector<BoxCopy> unpacks;
  for (const FieldView& target : field.views) {
    for (const Box& piece : pieces_of(target.box.intersection(shares.block(source)), shares))
      unpacks.push_back({.from = staged(incoming_, piece), .to = target, .box = piece});
  }
  for (std::size_t turn = 0; turn < std::max(packs.size(), unpacks.size()); ++turn) {
    const bool sends = turn < packs.size();
    const bool receives = turn < unpacks.size();
    if (sends) backend_.fields().copy_box(packs[turn]);
    backend_.wait();  // Also for the unpacking of the turn before.
    send_and_receive(communicator, sends ? bytes_of(packs[turn].to) : std::span<std::byte>(), destination,
                     receives ? bytes_of(unpacks[turn].from) : std::span<std::byte>(), source);
    if (receives) backend_.fields().copy_box(unpacks[turn]);
  }
}

}  // namespace halocline
