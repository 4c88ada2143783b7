#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "core/errors.hpp"
#include "core/grid.hpp"
#include "core/physics.hpp"
#include "core/precision.hpp"
#include "core/schedule.hpp"

namespace halocline {

enum class Scheme { euler, rk3, rkl2 };

constexpr std::string_view name_of(Scheme scheme) {
  constexpr std::array names{"euler", "rk3", "rkl2"};
  return names.at(static_cast<std::size_t>(scheme));
}

enum class BackendChoice { automatic, gpu, cpu };
enum class HaloRoute { host, device };

/// How a case is run. An empty option stands for `auto`. Only the precision can change the answer.
struct ComputeSettings {
  BackendChoice backend = BackendChoice::automatic;
  Precision precision = Precision::float64;
  std::optional<Index3> decomposition;
  std::optional<int> gpus_per_node;
  std::optional<int> fused_steps;
  HaloRoute halo_route = HaloRoute::host;
  bool overlap = true;
  bool loopback = false;
};

struct Probe {
  std::string name;
  std::array<double, axis_count> position{};
};

struct OutputSettings {
  std::filesystem::path directory;
  Interval every;
  Interval history_every;  ///< If it is empty, a row goes with each snapshot.
  bool snapshots = true;
  std::vector<Probe> probes;
};

struct CheckpointSettings {
  Interval every{.time = 1800, .steps = {}};  ///< The time is in seconds on the wall clock.
  int keep = 2;
};

/// Where a case's keys were written, so that a fault found later can still point at its line.
class KeyLocations {
 public:
  struct Location {
    int line = 1;
    bool overridden = false;
  };

  /// For settings that come from no file: errors then give the problem alone.
  KeyLocations() = default;
  explicit KeyLocations(std::string file) : file_(std::move(file)) {}

  void add(const std::string& key, const Location& location) { locations_[key] = location; }

  /// "FILE:LINE: key: problem". A key that was left out takes the line of its section.
  InputError error(const std::string& key, const std::string& problem) const;

 private:
  std::string file_;
  std::map<std::string, Location> locations_;
};

/// A case file, validated key by key.
struct Case {
  Grid grid;
  Physics physics;
  FieldInput initial;
  std::optional<Expression> exact;
  Interval end;
  std::optional<double> dt;
  Scheme scheme = Scheme::euler;
  double tolerance = 1e-4;
  std::optional<double> until_steady;
  OutputSettings output;
  CheckpointSettings checkpoint;
  ComputeSettings compute;

  std::filesystem::path file;
  std::string text;  ///< YAML with the overrides applied and input paths absolute.
  KeyLocations keys;

  /// Whether each step's length follows from the error of the one before.
  bool controls_error() const { return scheme == Scheme::rkl2 && !dt; }

  /// The initial field, and the medium's.
  std::vector<const FieldInput*> inputs() const {
    std::vector<const FieldInput*> all = physics.inputs();
    all.push_back(&initial);
    return all;
  }
};

}  // namespace halocline
