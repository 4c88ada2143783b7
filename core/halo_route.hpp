// The ways in which halos travel, and their names in cases and outputs.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/index.hpp"

namespace halocline {

/// What a case asks for.
enum class HaloRoute { host, peer, device, automatic };

/// How the halos between two ranks travel. One exchange may mix paths.
enum class HaloPath {
  messages,  ///< Down to the host, through MPI, and up again.
  window,    ///< Down into an MPI shared window, and up from there. Only within a node.
  peer,      ///< From one device's memory to the other's. Only within a node.
  device,    ///< Through an MPI that reads and writes device memory.
};

/// Only tests change these, to take small grids and a single card along the paths of large runs.
struct HaloLimits {
  /// MPI copies shorter messages quickly enough, and a run that has only such needs no window.
  std::size_t least_window_bytes = std::size_t{1} << 16;
  std::size_t most_chunk_bytes = std::size_t{1} << 21;
  /// Multigrid gives the root all of its first level that has no more cells than this.
  Index gathered_cells = Index{1} << 15;
  /// A flow takes the rim of a smaller block together with its interior, which saves launches.
  Index least_overlapped_cells = Index{1} << 21;
  bool copies_within_card = false;  ///< Whether a peer on the same card is treated as one on another.
};

struct HaloOptions {
  HaloRoute route = HaloRoute::host;
  bool shared_memory = true;
  HaloLimits limits{};
};

/// What the exchanges of all ranks use. It is the same on every rank.
struct HaloReport {
  std::optional<HaloRoute> route{};      ///< Never `automatic`. Empty if no rank has a halo.
  std::map<HaloPath, double> bytes{};    ///< What the ranks send in a full exchange, for each path in use.
  double bytes_between_nodes = 0;        ///< The part of that which leaves its node.
  std::vector<std::string> fallbacks{};  ///< Warnings: which paths could not be had, and why.

  bool uses(HaloPath path) const { return bytes.contains(path); }
};

inline std::vector<std::pair<std::string, HaloRoute>> halo_route_names() {
  return {{"host", HaloRoute::host},
          {"peer", HaloRoute::peer},
          {"device", HaloRoute::device},
          {"auto", HaloRoute::automatic}};
}

inline std::string name_of(HaloRoute route) {
  const auto names = halo_route_names();
  return std::ranges::find_if(names, [&](const auto& entry) { return entry.second == route; })->first;
}

}  // namespace halocline
