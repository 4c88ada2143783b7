#include "io/snapshot_header.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <hdf5_hl.h>

#include "core/build_info.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/hdf5.hpp"

namespace halocline {
namespace {

using hdf5::check;
using hdf5::Handle;

constexpr unsigned creation_order = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;

constexpr std::array<std::pair<const char*, double Timings::*>, 5> timing_attributes{{
    {"seconds_setup", &Timings::setup},
    {"seconds_stepping", &Timings::stepping},
    {"seconds_halo_wait", &Timings::halo_wait},
    {"seconds_output", &Timings::output},
    {"seconds_total", &Timings::total},
}};

/// netCDF readers need the creation order. Without time stamps, equal runs give equal files.
Handle creation_properties(hid_t kind) {
  Handle properties(H5Pcreate(kind), "making a property list");
  check(H5Pset_attr_creation_order(properties.id(), creation_order), "tracking the creation order");
  check(H5Pset_obj_track_times(properties.id(), false), "turning off time stamps");
  return properties;
}

Handle create_file(const std::filesystem::path& path) {
  const Handle access = hdf5::file_access();
  const Handle creation = creation_properties(H5P_FILE_CREATE);
  check(H5Pset_link_creation_order(creation.id(), creation_order), "tracking the creation order");
  return {H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation.id(), access.id()),
          fmt::format("creating '{}'", path.string())};
}

Handle create_dataset(const Handle& file, const std::string& name, const hdf5::Shape& shape,
                      Precision precision) {
  const Handle creation = creation_properties(H5P_DATASET_CREATE);
  check(H5Pset_alloc_time(creation.id(), H5D_ALLOC_TIME_EARLY), "choosing early allocation");
  check(H5Pset_fill_time(creation.id(), H5D_FILL_TIME_NEVER), "turning off filling");
  return {H5Dcreate2(file.id(), name.c_str(), hdf5::memory_type(precision), hdf5::make_space(shape).id(),
                     H5P_DEFAULT, creation.id(), H5P_DEFAULT),
          "creating a dataset"};
}

template <class Position>
Handle write_scale(const Handle& file, const std::string& name, Index count, const Position& position) {
  std::vector<double> values(count);
  for (Index i = 0; i < count; ++i) values[i] = position(i);
  Handle scale = create_dataset(file, name, {values.size()}, Precision::float64);
  check(H5Dwrite(scale.id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()),
        "writing coordinates");
  check(H5DSset_scale(scale.id(), name.c_str()), "making a dimension scale");
  return scale;
}

void create_field(const Handle& file, const Grid& grid, double time, Precision precision) {
  hdf5::Shape shape = hdf5::in_file_order(grid.cells, grid.dimensions);
  shape.insert(shape.begin(), 1);
  Handle field = create_dataset(file, field_dataset, shape, precision);
  const auto attach = [&](Handle scale, int position) {
    check(H5DSattach_scale(field.id(), scale.id(), position), "attaching a dimension scale");
    scale.close();
  };
  attach(write_scale(file, "time", 1, [&](Index) { return time; }), 0);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const std::string name(1, axis_names[axis]);
    attach(write_scale(file, name, grid.cells[axis], [&](Index i) { return grid.centre(axis, i); }),
           grid.dimensions - axis);
    write_scale(file, name + "_edge", grid.cells[axis] + 1, [&](Index i) {
      return grid.edge(axis, i);
    }).close();
  }
  field.close();
}

void write_restart(const Handle& file, const RestartState& restart, const Clock& clock) {
  hdf5::write_attribute(file, "anchor_step", clock.anchor_step);
  hdf5::write_attribute(file, "anchor_time", clock.anchor_time);
  hdf5::write_attribute(file, "dt", restart.dt);
  hdf5::write_attribute(file, "outputs", restart.outputs);
  hdf5::write_attribute(file, "last_output_step", restart.last_output_step);
  hdf5::write_attribute(file, "initial_checksum", format_checksum(restart.initial_checksum));
  if (!restart.input_checksums.empty())
    hdf5::write_attribute(file, "input_checksums", restart.input_checksums);
  hdf5::write_attribute(file, "stages", restart.course.stages);
  hdf5::write_attribute(file, "next_dt", restart.course.next_dt);
  hdf5::write_attribute(file, "lowest", restart.course.range.lowest);
  hdf5::write_attribute(file, "highest", restart.course.range.highest);
  if (!restart.timings) return;
  hdf5::write_attribute(file, "timed_steps", restart.timings->steps);
  for (const auto& [name, member] : timing_attributes)
    hdf5::write_attribute(file, name, *restart.timings.*member);
}

void write_attributes(const Handle& file, const SnapshotHeader& header) {
  hdf5::write_attribute(file, "format_version", snapshot_format_version);
  hdf5::write_attribute(file, "program_version", std::string(build_info().version));
  hdf5::write_attribute(file, "step", header.clock.step);
  hdf5::write_attribute(file, "time", header.clock.time);
  hdf5::write_attribute(file, "checksum", format_checksum(header.checksum));
  hdf5::write_attribute(file, "case", header.case_text);
  if (header.restart) write_restart(file, *header.restart, header.clock);
}

std::uint64_t read_checksum(const Handle& file, const char* name) {
  return std::strtoull(hdf5::read_text(file, name).c_str(), nullptr, 16);
}

RestartState read_restart(const Handle& file, Clock& clock) {
  clock.anchor_step = hdf5::read_integer(file, "anchor_step");
  clock.anchor_time = hdf5::read_real(file, "anchor_time");
  RestartState restart{
      .dt = hdf5::read_real(file, "dt"),
      .outputs = hdf5::read_integer(file, "outputs"),
      .last_output_step = hdf5::read_integer(file, "last_output_step"),
      .initial_checksum = read_checksum(file, "initial_checksum"),
      .input_checksums =
          hdf5::has_attribute(file, "input_checksums") ? hdf5::read_text(file, "input_checksums") : "",
      .course = {.stages = hdf5::read_integer(file, "stages"),
                 .next_dt = hdf5::read_real(file, "next_dt"),
                 .range = {hdf5::read_real(file, "lowest"), hdf5::read_real(file, "highest")}},
      .timings = {}};
  if (hdf5::has_attribute(file, "timed_steps")) {
    Timings& timings = restart.timings.emplace();
    timings.steps = hdf5::read_integer(file, "timed_steps");
    for (const auto& [name, member] : timing_attributes) timings.*member = hdf5::read_real(file, name);
  }
  return restart;
}

std::uintmax_t estimate_bytes(const SnapshotHeader& header, const Grid& grid, Precision precision) {
  constexpr std::uintmax_t metadata = 1 << 15;
  const Index coordinates = 2 * (grid.cells[0] + grid.cells[1] + grid.cells[2]);
  return grid.cell_count() * bytes_per_value(precision) + coordinates * sizeof(double) +
         header.case_text.size() + metadata;
}

}  // namespace

void create_snapshot_file(const std::filesystem::path& path, const SnapshotHeader& header, const Grid& grid,
                          Precision precision) {
  // A trial without HDF5, which neither names these faults well nor recovers from them.
  OpenFile(path, O_WRONLY | O_CREAT | O_TRUNC).reserve(estimate_bytes(header, grid, precision));

  Handle file = create_file(path);
  write_attributes(file, header);
  create_field(file, grid, header.clock.time, precision);
  file.close();

  // Collective MPI-IO can lose data on a full disk without a word, so the space is claimed beforehand.
  OpenFile(path, O_WRONLY).reserve(std::filesystem::file_size(path));
}

SnapshotHeader read_snapshot_header(const std::filesystem::path& path) {
  const Handle file = hdf5::open_to_read(path);
  if (const std::int64_t version = hdf5::read_integer(file, "format_version");
      version > snapshot_format_version) {
    throw InputError(
        fmt::format("'{}' has format version {}, from a later release of Halocline; use that release",
                    path.string(), version));
  }
  SnapshotHeader header;
  header.clock.step = hdf5::read_integer(file, "step");
  header.clock.time = hdf5::read_real(file, "time");
  header.checksum = read_checksum(file, "checksum");
  header.case_text = hdf5::read_text(file, "case");
  if (hdf5::has_attribute(file, "outputs")) header.restart = read_restart(file, header.clock);
  return header;
}

}  // namespace halocline
