// The parts of a case that mean the same for every model.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/grid.hpp"
#include "core/halo_route.hpp"
#include "core/key_locations.hpp"
#include "core/precision.hpp"
#include "core/schedule.hpp"

namespace halocline {

enum class BackendChoice { automatic, gpu, cpu };

/// How a case is run. An empty option stands for `auto`. Only the precision can change the answer.
struct ComputeSettings {
  BackendChoice backend = BackendChoice::automatic;
  Precision precision = Precision::float64;
  std::optional<Index3> decomposition;
  std::optional<int> gpus_per_node;
  std::optional<int> fused_steps;
  HaloRoute halo_route = HaloRoute::host;
  bool shared_memory = true;
  bool overlap = true;
  bool loopback = false;

  // No case sets these. Tests do, to take small grids along the paths of large runs.
  std::optional<int> slab_phases;  ///< As in Overlap::of_slabs. If it is empty, the overlap is chosen.
  HaloLimits halo_limits;

  HaloOptions halo_options() const { return {halo_route, shared_memory, halo_limits}; }
};

struct Probe {
  std::string name;
  std::array<double, axis_count> position{};
};

struct OutputSettings {
  std::filesystem::path directory;
  Interval every;
  Interval history_every;  ///< If it is empty, a row is written with each snapshot.
  bool snapshots = true;
  std::vector<Probe> probes;
};

struct CheckpointSettings {
  Interval every{.time = 1800, .steps = {}};  ///< The time is in seconds on the wall clock.
  int keep = 2;
};

struct RunSettings {
  Grid grid;
  Interval end;
  OutputSettings output;
  CheckpointSettings checkpoint;
  ComputeSettings compute;

  std::filesystem::path file;
  std::string text;  ///< The whole case as YAML, with the overrides applied and input paths absolute.
  KeyLocations keys;
  std::vector<std::filesystem::path> input_files;        ///< All that the case names.
  std::vector<std::string> warnings;                     ///< From reading the case. Each starts with its key.
  std::map<std::string, std::uint64_t> table_checksums;  ///< By the tables' names.
};

}  // namespace halocline
