#include "io/input/dataset_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/errors.hpp"
#include "io/input/hdf5/lookup.hpp"
#include "io/input/stored_array.hpp"

namespace halocline {
namespace {

void require_shape(const hdf5::Handle& dataset, const DatasetReference& source, const Grid& grid,
                   Location location) {
  const hdf5::Shape wanted = hdf5::in_file_order(grid.counts(location), grid.dimensions);
  const hdf5::Shape actual = hdf5::shape_of(dataset);
  auto first = actual.begin();
  while (actual.end() - first > grid.dimensions && *first == 1) ++first;
  if (std::equal(first, actual.end(), wanted.begin(), wanted.end())) return;
  throw Error(fmt::format("{} has the shape [{}], but a grid of {} cells needs [{}]",
                          describe_dataset(source), fmt::join(actual, ", "), grid.describe(grid.cells),
                          fmt::join(wanted, ", ")));
}

}  // namespace

DatasetReader::DatasetReader(const DatasetReference& source, const Grid& grid, Location location)
    : dataset_(hdf5::find_numbers(source)), dimensions_(grid.dimensions) {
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
