#include "io/series_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/files.hpp"
#include "io/hdf5.hpp"

namespace halocline {
namespace {

// All three of ParaView's readers take this spelling. 2DCoRectMesh would land in the YZ plane, the time
// axis must stay out of Dimensions, and without Precision values are rounded to float.
constexpr std::string_view entry_template = R"(      <Grid Name="mesh" GridType="Uniform">
        <Time Value="{time}"/>
        <Topology TopologyType="{dimensions}DRectMesh" Dimensions="{edges}"/>
        <Geometry GeometryType="{geometry}">
{axes}        </Geometry>
        <Attribute Name="u" AttributeType="Scalar" Center="Cell">
          <DataItem Format="HDF" NumberType="Float" Precision="{bytes}" Dimensions="{cells}">{file}:/u</DataItem>
        </Attribute>
      </Grid>
)";

constexpr std::string_view axis_template =
    R"(          <DataItem Format="HDF" NumberType="Float" Precision="8" Dimensions="{}">{}:/{}_edge</DataItem>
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
  const std::string file = snapshot.filename();
  const Index3 edges{grid_.cells[0] + 1, grid_.cells[1] + 1, grid_.cells[2] + 1};
  const auto shape = [&](const Index3& counts) {
    return fmt::format("{}", fmt::join(hdf5::in_file_order(counts, grid_.dimensions), " "));
  };
  std::string axes;
  for (int axis = 0; axis < grid_.dimensions; ++axis)
    axes += fmt::format(axis_template, edges[axis], file, axis_names[axis]);
  entries_ +=
      fmt::format(entry_template, fmt::arg("time", time), fmt::arg("file", file),
                  fmt::arg("dimensions", grid_.dimensions),
                  fmt::arg("geometry", grid_.dimensions == 2 ? "VXVY" : "VXVYVZ"),
                  fmt::arg("edges", shape(edges)), fmt::arg("axes", axes),
                  fmt::arg("cells", shape(grid_.cells)), fmt::arg("bytes", bytes_per_value(precision_)));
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
