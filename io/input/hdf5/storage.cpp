#include "io/input/hdf5/storage.hpp"

#include <algorithm>

#include "io/input/hdf5/linked_files.hpp"

namespace halocline::hdf5 {
namespace {

Shape as_shape(const std::vector<Index>& values) { return {values.begin(), values.end()}; }

bool has_all_chunks(const Handle& dataset, const Shape& chunk) {
  const Shape shape = shape_of(dataset);
  hsize_t needed = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    needed *= (shape[axis] + chunk[axis] - 1) / chunk[axis];
  const Handle space(H5Dget_space(dataset.id()), "reading a dataset's shape");
  hsize_t written = 0;
  check(H5Dget_num_chunks(dataset.id(), space.id(), &written), "counting chunks");
  return written >= needed;
}

}  // namespace

void select_part(const Handle& space, const ArrayPart& part, H5S_seloper_t operation) {
  if (part.start.empty()) return;  // A scalar's one value is always selected.
  check(H5Sselect_hyperslab(space.id(), operation, as_shape(part.start).data(), nullptr,
                            as_shape(part.count).data(), nullptr),
        "selecting a block");
}

bool is_virtual(const Handle& dataset) {
  const Handle creation(H5Dget_create_plist(dataset.id()), "reading a dataset's properties");
  return check(H5Pget_layout(creation.id()), "reading a dataset's layout") == H5D_VIRTUAL;
}

Storage::Storage(const Handle& dataset) : dataset_(dataset) {
  const Handle creation(H5Dget_create_plist(dataset.id()), "reading a dataset's properties");
  const H5D_layout_t layout = check(H5Pget_layout(creation.id()), "reading a dataset's layout");
  if (layout == H5D_VIRTUAL) {
    extent_ = Extent::mappings;
    mapped_ = mapped_selections(dataset);
  } else if (check(H5Pget_external_count(creation.id()), "listing external files") > 0) {
    extent_ = Extent::complete;
  } else if (H5Dget_storage_size(dataset.id()) == 0) {
    extent_ = Extent::nothing;
  } else if (layout == H5D_CHUNKED) {
    chunk_.resize(shape_of(dataset).size());
    check(H5Pget_chunk(creation.id(), static_cast<int>(chunk_.size()), chunk_.data()),
          "reading a chunk's shape");
    extent_ = has_all_chunks(dataset, chunk_) ? Extent::complete : Extent::some_chunks;
  }
}

std::vector<std::uint8_t> Storage::stored_cells(const Handle& in_file, const Handle& in_memory,
                                                const ArrayPart& part) const {
  std::vector<std::uint8_t> cells(part.volume());
  const auto flag_within = [&](const Handle& stored) {
    constexpr std::uint8_t flag = 1;
    const Handle selection(H5Sselect_project_intersection(in_file.id(), in_memory.id(), stored.id()),
                           "selecting cells");
    check(H5Dfill(&flag, H5T_NATIVE_UINT8, cells.data(), H5T_NATIVE_UINT8, selection.id()), "marking cells");
  };
  if (is_complete()) flag_within(in_file);
  for (const Handle& mapped : mapped_) {
    if (selection_touches(mapped, part)) flag_within(mapped);
  }
  if (extent_ != Extent::some_chunks) return cells;
  const Handle chunk(H5Scopy(in_file.id()), "copying a dataspace");
  for (const ArrayPart& written : written_chunks(part)) {
    select_part(chunk, written);
    flag_within(chunk);
  }
  return cells;
}

std::vector<ArrayPart> Storage::written_chunks(const ArrayPart& part) const {
  std::vector<ArrayPart> pieces{part};
  for (std::size_t axis = 0; axis < chunk_.size(); ++axis) {
    const Index end = part.start[axis] + part.count[axis];
    std::vector<ArrayPart> finer;
    for (Index first = part.start[axis], next = 0; first < end; first = next) {
      next = std::min(round_up(first + 1, static_cast<Index>(chunk_[axis])), end);
      for (ArrayPart piece : pieces) {
        piece.start[axis] = first;
        piece.count[axis] = next - first;
        finer.push_back(std::move(piece));
      }
    }
    pieces = std::move(finer);
  }
  std::erase_if(pieces, [&](const ArrayPart& piece) {
    Shape corner = as_shape(piece.start);
    for (std::size_t axis = 0; axis < corner.size(); ++axis) corner[axis] -= corner[axis] % chunk_[axis];
    // For a chunk that was never written, some versions of HDF5 fail and others give 0.
    hsize_t bytes = 0;
    return H5Dget_chunk_storage_size(dataset_.id(), corner.data(), &bytes) < 0 || bytes == 0;
  });
  return pieces;
}

}  // namespace halocline::hdf5
