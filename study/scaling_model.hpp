#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/halo_layout.hpp"
#include "core/nodes/block_placement.hpp"

namespace halocline {

/// What one block costs, with halos on all sides. Times are in seconds per stage.
struct BlockCost {
  double cells = 0;
  double face_cells = 0;  ///< The number of cells in a halo one cell deep.
  double compute = 0;     ///< Advancing the whole block.
  double rim = 0;         ///< The part of that which cannot run while the halos travel.
  double staging = 0;     ///< An exchange, without its MPI messages between host buffers.
  double mpi_self = 0;    ///< Those messages alone, from a rank to itself.
  double mpi_pair = 0;    ///< The same between two ranks.
  double exchanges = 0;   ///< Halo exchanges per stage.
  double bytes = 0;       ///< Bytes sent per stage.
  double overlap = 1;     ///< The time that overlap saved, as a share of the most that it could save.
};

/// By rising size.
using BlockCosts = std::vector<BlockCost>;

/// Block costs measured on one machine.
struct Calibration {
  bool overlaps = false;  ///< Whether the device computes while the host exchanges.
  BlockCosts blocks{};    ///< With halos sent as they are between nodes.
  BlockCosts on_node{};  ///< With halos sent as they are within a node. Early releases did not measure these.
  std::string route{};   ///< The route of the largest block of `on_node`.

  bool knows_nodes() const { return !on_node.empty(); }
};

void write_calibration(const std::filesystem::path& path, const Calibration& calibration);

/// Nothing if the file is missing or damaged.
std::optional<Calibration> read_calibration(const std::filesystem::path& path);

/// What is assumed of the link between one rank and all its neighbours on other nodes.
struct Network {
  double latency = 5e-6;      ///< Seconds for each exchange.
  double bandwidth = 12.5e9;  ///< Bytes a second, each way.
};

struct StagePrediction {
  double seconds = 0;
  double halo_seconds = 0;  ///< The part spent waiting for halos.
};

/// The time of one stage on the slowest block of a layout, with a device for each rank:
///
///     seconds = compute + exchange - overlap * min(compute - rim, exchange)
///
/// A face costs what was measured within a node, or else what was measured between nodes and the network.
/// A wall costs nothing. A calibration that does not know nodes prices all faces as between nodes, walls too.
StagePrediction predict_stage(const Calibration& calibration, const HaloLayout& layout,
                              const NodeOfRank& nodes, const Network& network);

}  // namespace halocline
