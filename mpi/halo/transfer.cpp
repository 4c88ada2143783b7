// Why no buffer is overwritten too early
//
// A part's next messages are packed after its last ones were unpacked, in the same queue. Once `packed` is
// reached, this rank has therefore finished reading all that the part's last exchange brought, and two things
// follow.
//
// - Its receives can be posted, since their buffers are free.
// - Any message that it now sends tells the peer that its last one has been read. A rank receives that
//   before it sends again. So where messages are read in place, two buffers used in turn are enough.
#include "mpi/halo/transfer.hpp"

#include <atomic>
#include <iostream>
#include <stdexcept>

#include "mpi/session.hpp"

namespace halocline {
namespace {

/// A staged message cannot start up before its first chunk is down, so it is cut into several. But each chunk
/// leaves the link idle for some microseconds, so they must not be small.
std::size_t chunk_bytes(HaloPath path, std::size_t message_bytes, std::size_t most_staged_bytes) {
  constexpr std::size_t within_mpi_count = std::size_t{1} << 30;
  if (path == HaloPath::peer || path == HaloPath::device) return within_mpi_count;
  constexpr Index usual_chunks = 5;
  constexpr Index least_bytes = Index{1} << 18;
  const Index wanted = std::max(divide_up(static_cast<Index>(message_bytes), usual_chunks), least_bytes);
  return std::min<std::size_t>(round_up(wanted, message_alignment), most_staged_bytes);
}

}  // namespace

HaloTransfer::HaloTransfer(Backend& backend, const Communicator& communicator, const BytesByPeer& capacities,
                           const HaloOptions& options)
    : backend_(backend),
      communicator_(communicator.split(0)),
      channels_(backend, communicator_, capacities, options),
      most_chunk_bytes_(options.limits.most_chunk_bytes),
      copier_(communicator.together([&] { return backend.make_async_copier(); })) {}

HaloTransfer::~HaloTransfer() {
  if (std::uncaught_exceptions() > 0) return;
  try {
    wait_for_all_devices();
  } catch (const Error& error) {
    std::cerr << "warning: " << error.what() << '\n';
  }
}

/// Afterwards no rank is still reading another's buffers.
void HaloTransfer::wait_for_all_devices() {
  backend_.wait();
  communicator_.barrier();
}

void HaloTransfer::divide(const std::vector<BytesByPeer>& parts) {
  if (!under_way_.empty()) throw std::logic_error("an exchange is under way");
  wait_for_all_devices();
  parts_.clear();
  BytesByPeer used;
  for (const BytesByPeer& capacities : parts) {
    Part& part = parts_.emplace_back(Part{{}, copier_->make_marker(), copier_->make_marker()});
    for (const auto& [peer, capacity] : capacities) {
      part.offsets[peer] = used[peer];
      used[peer] += round_up(static_cast<Index>(capacity), message_alignment);
    }
  }
}

Stations HaloTransfer::stations(int part, int peer, int turn) const {
  return channels_.at(peer).turns[turn].shifted(parts_[part].offsets.at(peer));
}

/// The peers take turns, so that each soon has something to upload.
std::vector<HaloTransfer::Chunk> HaloTransfer::cut_into_chunks(int part, const BytesByPeer& lengths) const {
  std::vector<Chunk> chunks;
  for (std::size_t number = 0, before = 0; number == 0 || chunks.size() > before; ++number) {
    before = chunks.size();
    for (const auto& [peer, length] : lengths) {
      const Channel& channel = channels_.at(peer);
      const std::size_t most = chunk_bytes(channel.path, length, most_chunk_bytes_);
      if (number > 0 && number * most >= length) continue;
      const std::size_t bytes = std::min(most, length - number * most);
      chunks.push_back({.peer = peer,
                        .at = stations(part, peer, parts_[part].turn).shifted(number * most),
                        .bytes = bytes,
                        .payload = channel.is_read_in_place() ? 0 : static_cast<int>(bytes)});
    }
  }
  return chunks;
}

void HaloTransfer::send(int part, const BytesByPeer& lengths) {
  if (std::ranges::count(under_way_, part) > 0) throw std::logic_error("a part was sent twice in a row");
  Part& state = parts_[part];
  state.packed->set(Lane::queue);
  state.turn ^= 1;
  state.chunks = cut_into_chunks(part, lengths);
  state.sends.clear();
  state.receives.clear();
  state.arrivals = 0;
  state.has_started_downloads = false;
  state.has_uploads = false;
  under_way_.push_back(part);
  // On the CPU, send now: the host is about to compute, and could not send again until `receive`. On a GPU,
  // leave it to `receive`: a send can block the host for as long as a copy takes, so the caller should first
  // queue more kernels.
  if (copier_->is_asynchronous()) return;
  start_downloads(state);
  while (send_next(part)) {
  }
}

void HaloTransfer::receive(int part) {
  if (std::ranges::count(under_way_, part) == 0) throw std::logic_error("a part was received but not sent");
  Part& state = parts_[part];
  copier_->begin_waiting();
  do {
    progress();
  } while (!is_complete(state));
  if (state.has_uploads) state.uploaded->hold_back(Lane::queue);
  copier_->end_waiting();
  std::erase(under_way_, part);
}

/// Moves all parts on as far as they can go without waiting.
void HaloTransfer::progress() {
  for (const int part : under_way_) {
    if (!parts_[part].has_started_downloads) start_downloads(parts_[part]);
  }
  // The parts are downloaded in order, so only the first that has chunks left can have one ready.
  const auto has_chunks_left = [&](int part) {
    return parts_[part].sends.size() < parts_[part].chunks.size();
  };
  if (const auto next = std::ranges::find_if(under_way_, has_chunks_left); next != under_way_.end())
    send_next(*next);
  for (const int part : under_way_) upload_arrived(parts_[part]);
}

void HaloTransfer::start_downloads(Part& part) {
  part.has_started_downloads = true;
  if (std::ranges::any_of(part.chunks, &Chunk::needs_download)) part.packed->hold_back(Lane::downloads);
  for (std::size_t i = 0; i < part.chunks.size(); ++i) {
    const Chunk& chunk = part.chunks[i];
    if (i == part.downloaded.size()) part.downloaded.push_back(copier_->make_marker());
    if (!chunk.needs_download()) continue;
    copier_->copy(Lane::downloads, chunk.at.sent, chunk.at.packed, chunk.bytes);
    part.downloaded[i]->set(Lane::downloads);
  }
}

/// The tag is the part's number. MPI keeps the chunks of one peer in order.
void HaloTransfer::post_receives(int part) {
  Part& state = parts_[part];
  for (const Chunk& chunk : state.chunks) {
    check_mpi(MPI_Irecv(chunk.payload > 0 ? chunk.at.arrived : nullptr, chunk.payload, MPI_BYTE, chunk.peer,
                        part, communicator_.handle(), &state.receives.emplace_back()),
              "receiving a halo");
  }
}

/// Sends the part's next chunk if it is ready, and says whether it did.
bool HaloTransfer::send_next(int part) {
  Part& state = parts_[part];
  const std::size_t next = state.sends.size();
  if (next == state.chunks.size()) return false;
  const Chunk& chunk = state.chunks[next];
  if (!(chunk.needs_download() ? state.downloaded[next] : state.packed)->is_reached()) return false;
  if (next == 0) post_receives(part);
  std::atomic_thread_fence(std::memory_order_release);
  check_mpi(MPI_Isend(chunk.payload > 0 ? chunk.at.sent : nullptr, chunk.payload, MPI_BYTE, chunk.peer, part,
                      communicator_.handle(), &state.sends.emplace_back()),
            "sending a halo");
  return true;
}

void HaloTransfer::upload_arrived(Part& part) {
  if (part.receives.empty() || part.arrivals == part.chunks.size()) return;
  int count = 0;
  arrived_.resize(part.receives.size());
  check_mpi(MPI_Testsome(static_cast<int>(part.receives.size()), part.receives.data(), &count,
                         arrived_.data(), MPI_STATUSES_IGNORE),
            "receiving halos");
  std::atomic_thread_fence(std::memory_order_acquire);
  for (int i = 0; i < count; ++i) {
    const Chunk& chunk = part.chunks[arrived_[i]];
    if (!chunk.needs_upload()) continue;
    copier_->copy(Lane::uploads, chunk.at.unpacked, chunk.at.arrived, chunk.bytes);
    part.has_uploads = true;
  }
  part.arrivals += count;
  if (part.arrivals == part.chunks.size() && part.has_uploads) part.uploaded->set(Lane::uploads);
}

bool HaloTransfer::is_complete(Part& part) {
  if (part.arrivals < part.chunks.size() || part.sends.size() < part.chunks.size()) return false;
  int have_left = 0;
  check_mpi(
      MPI_Testall(static_cast<int>(part.sends.size()), part.sends.data(), &have_left, MPI_STATUSES_IGNORE),
      "sending halos");
  return have_left != 0;
}

}  // namespace halocline
