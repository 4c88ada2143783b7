#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/field_description.hpp"
#include "core/grid.hpp"
#include "core/precision.hpp"

namespace halocline {

/// The XDMF index through which ParaView and VisIt read the snapshots as a time series.
class SeriesFile {
 public:
  /// The fields' names must have passed check_field_names, so that they are safe in XML.
  SeriesFile(std::filesystem::path path, const Grid& grid, std::vector<FieldDescription> fields,
             Precision precision)
      : path_(std::move(path)), grid_(grid), fields_(std::move(fields)), precision_(precision) {}

  /// Adds a complete snapshot, which must be in the same folder. The index on disk changes at the next write.
  void add(const std::filesystem::path& snapshot, double time);

  void write();
  void write_if_changed();

  /// Writes if the list has grown by 1%. Each write replaces the whole file, so writing after every snapshot
  /// would make the cost of a long series quadratic.
  void write_if_grown();

 private:
  std::string describe_mesh(const std::string& file, Location location, double time) const;

  std::filesystem::path path_;
  Grid grid_;
  std::vector<FieldDescription> fields_;
  Precision precision_;
  std::string entries_;
  std::size_t written_size_ = 0;
};

}  // namespace halocline
