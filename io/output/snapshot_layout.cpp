#include "io/output/snapshot_layout.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hdf5_hl.h>

#include <map>
#include <numeric>

#include "core/tiling.hpp"
#include "io/files.hpp"
#include "io/hdf5.hpp"
#include "io/output/chunk_packing.hpp"

namespace halocline {
namespace {

using hdf5::check;
using hdf5::Handle;

constexpr unsigned creation_order = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;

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

/// The shape of a field's dataset or of its chunks, with the leading axis of time.
hdf5::Shape shape_with_time(const Index3& counts, int dimensions) {
  hdf5::Shape shape = hdf5::in_file_order(counts, dimensions);
  shape.insert(shape.begin(), 1);
  return shape;
}

Handle contiguous_storage() {
  Handle creation = creation_properties(H5P_DATASET_CREATE);
  check(H5Pset_alloc_time(creation.id(), H5D_ALLOC_TIME_EARLY), "choosing early allocation");
  check(H5Pset_fill_time(creation.id(), H5D_FILL_TIME_NEVER), "turning off filling");
  return creation;
}

Handle chunked_storage(const hdf5::Shape& chunk, Compression compression) {
  Handle creation = creation_properties(H5P_DATASET_CREATE);
  check(H5Pset_chunk(creation.id(), static_cast<int>(chunk.size()), chunk.data()), "choosing chunks");
  if (compression == Compression::none) return creation;
  check(H5Pset_shuffle(creation.id()), "choosing compression");
  check(H5Pset_deflate(creation.id(), deflate_level), "choosing compression");
  return creation;
}

Handle create_dataset(const Handle& file, const std::string& name, const hdf5::Shape& shape,
                      Precision precision, const Handle& storage, const std::string& units) {
  Handle dataset(H5Dcreate2(file.id(), name.c_str(), hdf5::memory_type(precision),
                            hdf5::make_space(shape).id(), H5P_DEFAULT, storage.id(), H5P_DEFAULT),
                 "creating a dataset");
  if (!units.empty()) hdf5::write_attribute(dataset, "units", units);
  return dataset;
}

/// Writes a field's labels as flags in the CF conventions. Those need single words, so spaces become
/// underscores.
void write_labels(const Handle& dataset, const FieldDescription& field) {
  std::vector<std::string> words = field.labels;
  for (std::string& word : words)
    std::ranges::replace_if(
        word, [](char letter) { return letter == ' ' || letter == '\t'; }, '_');
  std::vector<double> numbers(words.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  Handle values(H5Acreate2(dataset.id(), "flag_values", hdf5::memory_type(field.precision),
                           hdf5::make_space({numbers.size()}).id(), H5P_DEFAULT, H5P_DEFAULT),
                "creating an attribute");
  check(H5Awrite(values.id(), H5T_NATIVE_DOUBLE, numbers.data()), "writing an attribute");
  values.close();
  hdf5::write_attribute(dataset, "flag_meanings", fmt::format("{}", fmt::join(words, " ")));
}

void create_group(const Handle& file, const char* name) {
  const Handle creation = creation_properties(H5P_GROUP_CREATE);
  check(H5Pset_link_creation_order(creation.id(), creation_order), "tracking the creation order");
  Handle(H5Gcreate2(file.id(), name, H5P_DEFAULT, creation.id(), H5P_DEFAULT), "creating a group").close();
}

/// A file's dimension scales. Each is written when the first field needs it.
class Scales {
 public:
  Scales(const Handle& file, const Grid& grid, const SnapshotHeader& header)
      : file_(file), grid_(grid), header_(header) {}

  void attach_to(const Handle& dataset, Location location) {
    const auto attach = [&](const Handle& scale, int position) {
      check(H5DSattach_scale(dataset.id(), scale.id(), position), "attaching a dimension scale");
    };
    attach(require("time", header_.time_units, 1, [&](Index) { return header_.clock.time; }), 0);
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      const auto position = [&](Index i) { return grid_.coordinate(axis, i, stagger_of(location)); };
      attach(require(coordinates_name(axis, location), header_.length_units, grid_.counts(location)[axis],
                     position),
             grid_.dimensions - axis);
      require(edges_name(axis), header_.length_units, grid_.cells[axis] + 1,
              [&](Index i) { return grid_.edge(axis, i); });
    }
  }

  void close() {
    for (auto& entry : scales_) entry.second.close();
  }

 private:
  template <class Position>
  const Handle& require(const std::string& name, const std::string& units, Index count,
                        const Position& position) {
    if (const auto found = scales_.find(name); found != scales_.end()) return found->second;
    std::vector<double> values(count);
    for (Index i = 0; i < count; ++i) values[i] = position(i);
    Handle scale =
        create_dataset(file_, name, {values.size()}, Precision::float64, contiguous_storage(), units);
    check(H5Dwrite(scale.id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()),
          "writing coordinates");
    check(H5DSset_scale(scale.id(), name.c_str()), "making a dimension scale");
    return scales_.emplace(name, std::move(scale)).first->second;
  }

  const Handle& file_;
  const Grid& grid_;
  const SnapshotHeader& header_;
  std::map<std::string, Handle> scales_;
};

void create_vector(const Handle& file, const Grid& grid, const std::string& name,
                   const std::vector<FieldDescription>& components) {
  hdf5::Shape block = hdf5::in_file_order(grid.cells, grid.dimensions);
  const hdf5::Shape of_component = shape_with_time(grid.cells, grid.dimensions);
  hdf5::Shape shape = block;
  shape.push_back(axis_count);
  block.push_back(1);

  const Handle creation = creation_properties(H5P_DATASET_CREATE);
  const Handle space = hdf5::make_space(shape);
  hdf5::Shape start(shape.size());
  for (const FieldDescription& component : components) {
    check(H5Sselect_hyperslab(space.id(), H5S_SELECT_SET, start.data(), nullptr, block.data(), nullptr),
          "selecting a component");
    check(H5Pset_virtual(creation.id(), space.id(), ".", component.name.c_str(),
                         hdf5::make_space(of_component).id()),
          "mapping a component");
    ++start.back();
  }
  Handle(H5Dcreate2(file.id(), vector_dataset(name).c_str(), hdf5::memory_type(components.front().precision),
                    hdf5::make_space(shape).id(), H5P_DEFAULT, creation.id(), H5P_DEFAULT),
         "creating a vector")
      .close();
}

/// HDF5 reports a full disk, a limit on a file's size or a read-only folder badly, and does not recover from
/// them. So this first uses plain system calls, to check that the file may have its full length and that the
/// disk has room for the metadata.
void try_out_file(const std::filesystem::path& path, const SnapshotHeader& header, const Grid& grid,
                  std::span<const FieldDescription> fields) {
  constexpr std::uintmax_t metadata_per_field = 1 << 15;
  constexpr std::uintmax_t slack = 4 << 20;
  const std::uintmax_t coordinates = 2 * (grid.cells[0] + grid.cells[1] + grid.cells[2]) * sizeof(double);
  const std::uintmax_t metadata = coordinates + header.case_text.size() + fields.size() * metadata_per_field;
  const std::uintmax_t whole = metadata + static_cast<std::uintmax_t>(file_bytes(grid, fields));
  const OpenFile file(path, O_WRONLY | O_CREAT | O_TRUNC);
  file.reserve(0, std::min(whole, 2 * metadata + slack));
  file.resize(whole);
}

/// `storage_of(field)` says how each field's dataset is stored, and `note(dataset)` is called once it is
/// made.
template <class StorageOf, class Note>
void create_whole_file(const std::filesystem::path& path, const SnapshotHeader& header, const Grid& grid,
                       std::span<const FieldDescription> fields, const StorageOf& storage_of,
                       const Note& note) {
  try_out_file(path, header, grid, fields);
  Handle file = create_file(path);
  hdf5::write_attributes(file, attributes_of(header));
  if (!std::ranges::all_of(fields, &FieldDescription::is_for_readers))
    create_group(file, FieldDescription::restart_group);
  Scales scales(file, grid, header);
  for (const FieldDescription& field : fields) {
    Handle dataset =
        create_dataset(file, field.dataset(), shape_with_time(grid.counts(field.location), grid.dimensions),
                       field.precision, storage_of(field), field.units);
    if (!field.labels.empty()) write_labels(dataset, field);
    scales.attach_to(dataset, field.location);
    note(dataset);
    dataset.close();
  }
  const auto vectors = vectors_among(fields);
  if (!vectors.empty()) create_group(file, vector_group);
  for (const auto& [name, components] : vectors) create_vector(file, grid, name, components);
  scales.close();
  file.close();
}

}  // namespace

double file_bytes(const Grid& grid, std::span<const FieldDescription> fields) {
  double bytes = 0;
  for (const FieldDescription& field : fields)
    bytes += static_cast<double>(product(grid.counts(field.location))) *
             static_cast<double>(bytes_per_value(field.precision));
  return bytes;
}

std::vector<Index> create_snapshot_file(const std::filesystem::path& path, const SnapshotHeader& header,
                                        const Grid& grid, std::span<const FieldDescription> fields) {
  std::vector<Index> offsets;
  create_whole_file(
      path, header, grid, fields, [](const FieldDescription& /*field*/) { return contiguous_storage(); },
      [&](const Handle& dataset) {
        const haddr_t offset = H5Dget_offset(dataset.id());
        if (offset == HADDR_UNDEF) hdf5::fail("asking where a field lies");
        offsets.push_back(static_cast<Index>(offset));
      });
  return offsets;
}

/// A chunk is a stretch of the field that fits the cache which readers have by default. The chunks are as
/// equal as they can be, since the last is stored whole.
Index3 chunk_extents(const Index3& counts) {
  constexpr Index most_values = Index{1} << 17;
  Index3 extents = first_slab({{}, counts}, most_values).extents();
  for (int axis = 0; axis < axis_count; ++axis)
    extents[axis] = divide_up(counts[axis], divide_up(counts[axis], extents[axis]));
  return extents;
}

void create_chunked_file(const std::filesystem::path& path, const SnapshotHeader& header, const Grid& grid,
                         std::span<const FieldDescription> fields, Compression compression) {
  const auto storage_of = [&](const FieldDescription& field) {
    return chunked_storage(shape_with_time(chunk_extents(grid.counts(field.location)), grid.dimensions),
                           compression);
  };
  create_whole_file(path, header, grid, fields, storage_of, [](const Handle& /*dataset*/) {});
}

std::vector<FieldDescription> fields_in_file(const std::filesystem::path& path,
                                             std::vector<FieldDescription> fields) {
  const Handle file = hdf5::open_to_read(path);
  const auto has = [&](const std::string& name) {
    return check(H5Lexists(file.id(), name.c_str(), H5P_DEFAULT), "looking for a field") > 0;
  };
  std::erase_if(fields, [&](const FieldDescription& field) {
    return !(field.is_for_readers() || has(FieldDescription::restart_group)) || !has(field.dataset());
  });
  for (FieldDescription& field : fields) {
    const Handle type(H5Dget_type(hdf5::open_dataset(file, field.dataset()).id()),
                      "asking for a field's type");
    field.precision = hdf5::size_of(type) == sizeof(float) ? Precision::float32 : Precision::float64;
  }
  return fields;
}

}  // namespace halocline
