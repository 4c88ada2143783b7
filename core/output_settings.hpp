// What a case asks to have written.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/grid.hpp"
#include "core/schedule.hpp"

namespace halocline {

struct Probe {
  std::string name;
  Position position{};
  bool may_be_in_void = false;  ///< It then reads NaN, where another would be refused.
};

/// The values of `output.extra`.
enum class Extra { material, conductivity, flux, vorticity };

/// A plane that is normal to an axis.
struct Slice {
  std::string name;
  int axis = 0;
  double position = 0;
  Interval every;  ///< If it is empty, the slice is written with each snapshot.

  std::string key() const { return "output.slices." + name; }
  bool lies_in_plane_of(const Slice& other) const { return axis == other.axis && position == other.position; }
};

/// Evenly spaced points along a straight line, with both of its ends.
struct SampledLine {
  std::string name;
  Position from{};
  Position to{};
  Index count = 0;

  std::string key() const { return "output.lines." + name; }
  Position point(Index number) const;
};

struct AverageSettings {
  double from = 0;
  AxisSet over{};
  Index every_steps = 1;
};

/// Labels by the names of the datasets, and for `length` and `time`.
class Units {
 public:
  const std::map<std::string, std::string>& labels() const { return labels_; }

  /// Empty if there is none.
  std::string of(const std::string& name) const;

  /// Does nothing if the label is empty, or the name has one already.
  void add(const std::string& name, const std::string& label);

  // These are empty if either label is.
  static std::string product(const std::string& first, const std::string& second);
  static std::string quotient(const std::string& above, const std::string& below);

 private:
  std::map<std::string, std::string> labels_;
};

struct OutputSettings {
  std::filesystem::path directory;
  Interval every;
  Interval history_every;  ///< If it is empty, a row is written with each snapshot.
  bool snapshots = true;
  std::vector<Probe> probes;

  std::set<Extra> extras;
  bool is_in_single =
      false;  ///< Whether snapshots and slices are, even where the run is in double precision.
  bool compression = false;
  std::vector<Slice> slices;
  std::vector<SampledLine> lines;
  std::optional<AverageSettings> average;
  Units units;

  OutputIntervals intervals() const;

  /// The shortest interval between outputs, among those that are given as times and not in steps.
  std::optional<double> shortest_interval() const;

  /// The points of all lines, one line after the other.
  std::vector<Probe> line_points() const;

  /// Leaves only the outputs at the start and at the end.
  void remove_intervals();
};

}  // namespace halocline
