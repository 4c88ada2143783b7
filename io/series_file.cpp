#include "io/series_file.hpp"

#include <fmt/format.h>

#include "io/files.hpp"

namespace halocline {
namespace {

// All three of ParaView's readers take this spelling. 2DCoRectMesh would land in the YZ plane, the time
// axis must stay out of Dimensions, and without Precision values are rounded to float.
constexpr std::string_view entry_template = R"(      <Grid Name="mesh" GridType="Uniform">
        <Time Value="{time}"/>
        <Topology TopologyType="2DRectMesh" Dimensions="{y_edges} {x_edges}"/>
        <Geometry GeometryType="VXVY">
          <DataItem Format="HDF" NumberType="Float" Precision="8" Dimensions="{x_edges}">{file}:/x_edge</DataItem>
          <DataItem Format="HDF" NumberType="Float" Precision="8" Dimensions="{y_edges}">{file}:/y_edge</DataItem>
        </Geometry>
        <Attribute Name="u" AttributeType="Scalar" Center="Cell">
          <DataItem Format="HDF" NumberType="Float" Precision="{bytes}" Dimensions="{ny} {nx}">{file}:/u</DataItem>
        </Attribute>
      </Grid>
)";

constexpr std::string_view file_template = R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
  <Domain>
    <Grid Name="series" GridType="Collection" CollectionType="Temporal">
{}    </Grid>
  </Domain>
</Xdmf>
)";

}  // namespace

void SeriesFile::add(const std::filesystem::path& snapshot, double time) {
  entries_ += fmt::format(
      entry_template, fmt::arg("time", time), fmt::arg("file", snapshot.filename().string()),
      fmt::arg("nx", grid_.cells[0]), fmt::arg("ny", grid_.cells[1]), fmt::arg("x_edges", grid_.cells[0] + 1),
      fmt::arg("y_edges", grid_.cells[1] + 1), fmt::arg("bytes", bytes_per_value(precision_)));
}

void SeriesFile::write() {
  if (entries_.empty()) {
    std::filesystem::remove(path_);
  } else {
    write_whole_file(path_, fmt::format(file_template, entries_));
  }
  written_size_ = entries_.size();
}

void SeriesFile::write_if_changed() {
  if (entries_.size() != written_size_) write();
}

void SeriesFile::write_if_grown() {
  if (entries_.size() > written_size_ + written_size_ / 100) write();
}

}  // namespace halocline
