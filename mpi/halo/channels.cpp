#include "mpi/halo/channels.hpp"

#include <fmt/format.h>

#include <set>

#include "mpi/gather.hpp"
#include "mpi/halo/signature.hpp"
#include "mpi/session.hpp"

namespace halocline {
namespace {

/// The room for one message, in whole granules.
std::size_t room_for(std::size_t capacity) {
  return round_up(static_cast<Index>(capacity), static_cast<Index>(SharedSegments::granule));
}

/// Collective. The text of the first rank that has one.
std::string first_text(const Communicator& communicator, const std::string& text) {
  const auto first =
      static_cast<int>(communicator.min(text.empty() ? communicator.size() : communicator.rank()));
  return first == communicator.size() ? "" : communicator.broadcast(text, first);
}

}  // namespace

HaloChannels::HaloChannels(Backend& backend, const Communicator& communicator, const BytesByPeer& capacities,
                           const HaloOptions& options)
    : backend_(backend),
      communicator_(communicator),
      node_(communicator.split_by_node()),
      capacities_(capacities),
      copies_within_card_(options.limits.copies_within_card) {
  for (const int rank : gather_values(node_, communicator.rank()))
    node_ranks_.emplace(rank, static_cast<int>(node_ranks_.size()));
  for (const auto& [peer, capacity] : capacities)
    channels_[peer].path = options.route == HaloRoute::device ? HaloPath::device : HaloPath::messages;
  if (options.route == HaloRoute::peer) try_in_place(HaloPath::peer, 0);
  // The CPU's peers share a window too. Where that has failed, so would a second.
  const bool lacks_window = !backend.is_gpu() && node_.any(fallbacks_.contains(HaloPath::peer));
  if (options.shared_memory && !lacks_window)
    try_in_place(HaloPath::window, options.limits.least_window_bytes);
  communicator.together([&] { allocate_private_buffers(); });
}

/// Offers a path to the peers on this node that have no better one yet.
void HaloChannels::try_in_place(HaloPath path, std::size_t least_bytes) {
  BytesByPeer offsets;
  std::size_t bytes = 0;
  for (const auto& [peer, capacity] : capacities_) {
    if (at(peer).path != HaloPath::messages || !node_ranks_.contains(peer) || capacity < least_bytes)
      continue;
    offsets[peer] = bytes;
    bytes += Channel{}.turns.size() * room_for(capacity);
  }
  if (!node_.any(!offsets.empty())) return;
  try {
    segments_.push_back(
        (path == HaloPath::peer ? share_device_memory : share_host_memory)(backend_, node_, bytes));
  } catch (const SharedError& error) {
    return note_fallback(path, error.what());
  }
  connect(path, *segments_.back(), offsets);
  const bool is_used =
      std::ranges::any_of(channels_, [&](const auto& entry) { return entry.second.path == path; });
  if (!node_.any(is_used)) segments_.pop_back();
}

/// Gives the path to each pair of ranks in which both can read the other's messages. `offsets` says where
/// those for each peer are in this rank's segment.
void HaloChannels::connect(HaloPath path, SharedSegments& segments, const BytesByPeer& offsets) {
  const int self = communicator_.rank();
  std::map<int, std::byte*> own;
  std::map<int, std::byte*> theirs;
  std::set<int> readable;
  const auto for_each_peer = [&](const auto& attempt) {
    for (const auto& [peer, offset] : offsets) {
      try {
        attempt(peer, Channel{}.turns.size() * room_for(capacities_.at(peer)));
      } catch (const Error& error) {
        note_fallback(path, error.what());
      }
    }
  };
  for_each_peer([&](int peer, std::size_t bytes) {
    own[peer] = segments.open(node_.rank(), offsets.at(peer), bytes);
    Signature{self, peer}.write(backend_, own[peer]);
  });
  const std::vector<BytesByPeer> all_offsets = gather_values(node_, offsets);
  for_each_peer([&](int peer, std::size_t bytes) {
    if (own[peer] == nullptr) return;
    const int node_rank = node_ranks_.at(peer);
    theirs[peer] =
        peer == self ? own[peer] : segments.open(node_rank, all_offsets[node_rank].at(self), bytes);
    if (!Signature{peer, self}.is_at(backend_, theirs[peer]))
      throw Error("a trial message arrived with wrong bytes");
    readable.insert(peer);
  });
  const std::vector<std::set<int>> all_readable = gather_values(node_, readable);
  for (const int peer : readable) {
    if (all_readable[node_ranks_.at(peer)].contains(self))
      adopt(peer, path, {.sent = own[peer], .arrived = theirs[peer]},
            segments.is_local(node_ranks_.at(peer)));
  }
}

/// Sets the stations that lie in shared segments, from those of the first turn.
void HaloChannels::adopt(int peer, HaloPath path, const Stations& first, bool is_local) {
  Channel& channel = channels_.at(peer);
  channel.path = path;
  std::size_t offset = 0;
  for (Stations& turn : channel.turns) {
    turn.sent = first.sent + offset;
    turn.arrived = first.arrived + offset;
    if (path == HaloPath::peer) turn.packed = turn.sent;
    if (path == HaloPath::peer && is_local && !copies_within_card_) turn.unpacked = turn.arrived;
    offset += room_for(capacities_.at(peer));
  }
}

void HaloChannels::note_fallback(HaloPath path, const std::string& reason) {
  const std::string_view consequence =
      path == HaloPath::peer
          ? "some halos are staged through the host, as their ranks cannot share device memory"
          : "some halos take a slower path through MPI, as their ranks cannot have a shared window";
  fallbacks_.emplace(path, fmt::format("on {}, {}: {}", host_name(), consequence, reason));
}

/// Gives memory to the stations that have none yet, from one allocation of each kind.
void HaloChannels::allocate_private_buffers() {
  struct Request {
    Channel* channel;
    std::byte* Stations::*station;
    std::size_t offset;
  };
  const auto allocate = [&](MemoryKind kind, std::byte* Stations::*outgoing, std::byte* Stations::*incoming) {
    std::vector<Request> requests;
    std::size_t bytes = 0;
    for (auto& [peer, channel] : channels_) {
      for (const auto station : {outgoing, incoming}) {
        if (channel.turns.front().*station != nullptr) continue;
        requests.push_back({&channel, station, bytes});
        bytes += round_up(static_cast<Index>(capacities_.at(peer)), message_alignment);
      }
    }
    if (requests.empty()) return;
    std::byte* const start = buffers_.emplace_back(backend_.allocate(bytes, kind)).get();
    for (const Request& request : requests) {
      for (Stations& turn : request.channel->turns) turn.*request.station = start + request.offset;
    }
  };
  allocate(MemoryKind::device, &Stations::packed, &Stations::unpacked);
  for (auto& [peer, channel] : channels_) {
    for (Stations& turn : channel.turns) {
      if (channel.path == HaloPath::device) turn = {turn.packed, turn.packed, turn.unpacked, turn.unpacked};
    }
  }
  allocate(MemoryKind::staging, &Stations::sent, &Stations::arrived);
}

HaloReport HaloChannels::report(const BytesByPeer& sent) const {
  constexpr std::array paths{HaloPath::messages, HaloPath::window, HaloPath::peer, HaloPath::device};
  std::vector<double> totals(paths.size() + 1);  // The last is for the bytes between nodes.
  for (const auto& [peer, bytes] : sent) {
    totals[static_cast<int>(at(peer).path)] += static_cast<double>(bytes);
    if (!node_ranks_.contains(peer)) totals.back() += static_cast<double>(bytes);
  }
  communicator_.sum_each(totals);

  HaloReport report{.bytes_between_nodes = totals.back()};
  for (const HaloPath path : paths) {
    if (const double bytes = totals[static_cast<int>(path)]; bytes > 0) report.bytes[path] = bytes;
  }
  for (const HaloPath path : {HaloPath::peer, HaloPath::window}) {
    const std::string text = first_text(communicator_, fallbacks_.contains(path) ? fallbacks_.at(path) : "");
    if (!text.empty()) report.fallbacks.push_back(text);
  }
  if (!report.bytes.empty()) report.route = HaloRoute::host;
  if (report.uses(HaloPath::peer)) report.route = HaloRoute::peer;
  if (report.uses(HaloPath::device)) report.route = HaloRoute::device;
  return report;
}

}  // namespace halocline
