#pragma once

#include <filesystem>
#include <string>

#include "core/grid.hpp"
#include "core/precision.hpp"

namespace halocline {

/// The XDMF index through which ParaView and VisIt read the snapshots as a time series.
class SeriesFile {
 public:
  SeriesFile(std::filesystem::path path, const Grid& grid, Precision precision)
      : path_(std::move(path)), grid_(grid), precision_(precision) {}

  /// Lists a complete snapshot in the same folder, from the next write on.
  void add(const std::filesystem::path& snapshot, double time);

  void write();
  void write_if_changed();

  /// Writes if the list has grown by a hundredth, which keeps the cost of a long series linear.
  void write_if_grown();

 private:
  std::filesystem::path path_;
  Grid grid_;
  Precision precision_;
  std::string entries_;
  std::size_t written_size_ = 0;
};

}  // namespace halocline
