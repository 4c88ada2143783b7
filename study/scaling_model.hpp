#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/halo_layout.hpp"

namespace halocline {

/// What one block costs, with halos on all sides. Times are in seconds per stage.
struct BlockCost {
  double cells = 0;
  double face_cells = 0;  ///< The number of cells in a halo one cell deep.
  double compute = 0;     ///< Advancing the whole block.
  double rim = 0;         ///< The part of that which must wait for the halos.
  double staging = 0;     ///< What packing and the copies to and from the host add to an exchange.
  double mpi_self = 0;    ///< The messages alone, from a rank to itself.
  double mpi_pair = 0;    ///< The same between two ranks.
  double exchanges = 0;   ///< Halo exchanges per stage.
  double bytes = 0;       ///< Bytes sent per stage.
};

/// Block costs measured on one machine, by rising size.
struct Calibration {
  bool overlaps = false;  ///< Whether the device computes while the host exchanges.
  std::vector<BlockCost> blocks;
};

void write_calibration(const std::filesystem::path& path, const Calibration& calibration);

/// Nothing if the file is missing or damaged.
std::optional<Calibration> read_calibration(const std::filesystem::path& path);

/// What is assumed of the link between one rank and all its neighbours.
struct Network {
  double latency = 5e-6;      ///< Seconds for each exchange.
  double bandwidth = 12.5e9;  ///< Bytes a second, each way.
};

struct StagePrediction {
  double seconds = 0;
  double halo_seconds = 0;  ///< The part spent waiting for halos.
};

/// The time of one stage on the largest block of a layout, with a device for each rank:
///
///     seconds = max(compute - rim, staging + MPI + network) + rim
///
/// Without overlap, a sum takes the place of the maximum. A single rank has no network.
StagePrediction predict_stage(const Calibration& calibration, const HaloLayout& layout,
                              const Network& network);

}  // namespace halocline
