// Everything in a snapshot or checkpoint file but the field's values.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "core/grid.hpp"
#include "core/precision.hpp"
#include "core/range.hpp"
#include "core/schedule.hpp"

namespace halocline {

inline constexpr std::int64_t snapshot_format_version = 1;
inline constexpr const char* field_dataset = "u";

/// Where a run's time has gone, in seconds, over all the times it was started.
struct Timings {
  double setup = 0;
  double stepping = 0;
  double halo_wait = 0;  ///< A part of stepping.
  double output = 0;
  double total = 0;
  Index steps = 0;  ///< Those that `stepping` covers.
};

/// What the time scheme remembers of the steps so far.
struct Course {
  Index stages = 0;
  double next_dt = 0;
  Range range;  ///< Of the field and the walls, wherever they were looked at.
};

/// What a run needs, beside the field and the case, to continue.
struct RestartState {
  double dt = 0;
  Index outputs = 0;  ///< Written so far, and so the number of the next snapshot.
  Index last_output_step = -1;
  std::uint64_t initial_checksum = 0;  ///< Stands for the contents of its input file.
  std::string input_checksums;         ///< Likewise for the files of the medium.
  Course course;
  std::optional<Timings> timings;  ///< Left out of snapshots, whose bytes must not depend on the machine.
};

struct SnapshotHeader {
  Clock clock;  ///< Its anchor is kept only with a restart state.
  std::uint64_t checksum = 0;
  std::string case_text;
  std::optional<RestartState> restart;
};

/// Creates a file with its header, its coordinates, and room on the disk for the field. Not collective.
void create_snapshot_file(const std::filesystem::path& path, const SnapshotHeader& header, const Grid& grid,
                          Precision precision);

/// Throws InputError for a file from a later release, and Error for a damaged one. Not collective.
SnapshotHeader read_snapshot_header(const std::filesystem::path& path);

}  // namespace halocline
