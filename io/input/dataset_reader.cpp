#include "io/input/dataset_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/files.hpp"

namespace halocline {
namespace {

hdf5::Handle open_input(const std::filesystem::path& file) {
  read_file(file, 1);  // If the file is missing or unreadable, this gives a clearer message than HDF5.
  return hdf5::open_to_read(file);
}

herr_t collect_name(hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

hdf5::Handle find_dataset(const hdf5::Handle& file, const DatasetReference& source) {
  try {
    return hdf5::open_dataset(file, source.dataset);
  } catch (const Error&) {
    std::vector<std::string> names;
    hdf5::check(H5Lvisit(file.id(), H5_INDEX_NAME, H5_ITER_INC, collect_name, &names), "listing a file");
    if (std::ranges::count(names, source.dataset) > 0) throw;
    throw Error(fmt::format("'{}' has no dataset '{}'; {}", source.file.string(), source.dataset,
                            names.empty() ? "it is empty" : suggest(source.dataset, names)));
  }
}

void require_numbers(const hdf5::Handle& dataset, const DatasetReference& source) {
  const hdf5::Handle type(H5Dget_type(dataset.id()), "reading a dataset's type");
  const H5T_class_t kind = H5Tget_class(type.id());
  if (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM) {
    throw Error(fmt::format("the dataset '{}' in '{}' does not hold real numbers", source.dataset,
                            source.file.string()));
  }
}

void require_shape(const hdf5::Handle& dataset, const DatasetReference& source, const Grid& grid,
                   Location location) {
  const hdf5::Shape wanted = hdf5::in_file_order(grid.counts(location), grid.dimensions);
  const hdf5::Shape actual = hdf5::shape_of(dataset);
  auto first = actual.begin();
  while (actual.end() - first > grid.dimensions && *first == 1) ++first;
  if (std::equal(first, actual.end(), wanted.begin(), wanted.end())) return;
  const bool transposed = std::equal(first, actual.end(), wanted.rbegin(), wanted.rend());
  throw Error(fmt::format("the dataset '{}' in '{}' has the shape [{}], but a grid of {} cells needs [{}]{}",
                          source.dataset, source.file.string(), fmt::join(actual, ", "),
                          grid.describe(grid.cells), fmt::join(wanted, ", "),
                          transposed ? "; it is transposed: x must be the last axis" : ""));
}

}  // namespace

DatasetReader::DatasetReader(const DatasetReference& source, const Grid& grid, Location location)
    : file_(open_input(source.file)), dataset_(find_dataset(file_, source)), dimensions_(grid.dimensions) {
  require_numbers(dataset_, source);
  require_shape(dataset_, source, grid, location);
}

void DatasetReader::read(const FieldView& slab) const {
  const hdf5::Handle in_file = hdf5::select_box(dataset_, slab.box, dimensions_);
  const hdf5::Handle in_memory = hdf5::make_space(hdf5::in_file_order(slab.box.extents(), dimensions_));
  hdf5::check(H5Dread(dataset_.id(), hdf5::memory_type(slab.precision), in_memory.id(), in_file.id(),
                      H5P_DEFAULT, slab.data),
              "reading a field");
}

}  // namespace halocline
