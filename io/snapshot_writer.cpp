#include "io/snapshot_writer.hpp"

#include <fmt/format.h>

#include "io/dataset_reader.hpp"
#include "io/files.hpp"
#include "io/hdf5.hpp"
#include "kernels/cpu/host_loops.hpp"
#include "kernels/gpu.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;
using hdf5::check;
using hdf5::Handle;

/// Works in another folder for a while. MPI-IO then sees a bare file name, which matters because ROMIO
/// takes a colon in a path for a file system's prefix, and Open MPI overflows on long paths.
class WorkingFolder {
 public:
  explicit WorkingFolder(const fs::path& folder) { fs::current_path(folder); }
  ~WorkingFolder() {
    std::error_code ignored;
    fs::current_path(previous_, ignored);
  }
  WorkingFolder(const WorkingFolder&) = delete;
  WorkingFolder& operator=(const WorkingFolder&) = delete;

 private:
  fs::path previous_ = fs::current_path();
};

Handle open_in_parallel(const Communicator& communicator, const fs::path& path) {
  const Handle access = hdf5::file_access();
  check(H5Pset_fapl_mpio(access.id(), communicator.handle(), MPI_INFO_NULL), "choosing MPI-IO");
  return {H5Fopen(path.filename().c_str(), H5F_ACC_RDWR, access.id()),
          fmt::format("opening '{}' on all ranks, which must share its folder", path.string()),
          Handle::Closing::collective};
}

void write_slab(const Handle& dataset, const FieldView& slab, int dimensions) {
  const Handle transfer(H5Pcreate(H5P_DATASET_XFER), "making a property list");
  check(H5Pset_dxpl_mpio(transfer.id(), H5FD_MPIO_COLLECTIVE), "choosing collective writes");
  const Handle in_file = hdf5::select_box(dataset, slab.box, dimensions);
  const Handle in_memory = hdf5::make_space(hdf5::in_file_order(slab.box.extents(), dimensions));
  check(H5Dwrite(dataset.id(), hdf5::memory_type(slab.precision), in_memory.id(), in_file.id(), transfer.id(),
                 slab.data),
        "writing a field (is the disk full?)");
}

void write_blocks(const Communicator& communicator, const fs::path& path, const Grid& grid,
                  const FieldView& field, SlabTransfer& transfer) {
  const auto own_slabs = static_cast<int>(transfer.slabs().size());
  const auto most_slabs = static_cast<int>(communicator.max(own_slabs));
  const WorkingFolder folder(fs::absolute(path).parent_path());
  Handle file = open_in_parallel(communicator, path);
  Handle dataset(H5Dopen2(file.id(), field_dataset, H5P_DEFAULT), "opening the field",
                 Handle::Closing::collective);
  transfer.download(field, [&](const FieldView& slab) { write_slab(dataset, slab, grid.dimensions); });
  // Every rank must make the same number of collective calls.
  double nothing = 0;
  for (int slab = own_slabs; slab < most_slabs; ++slab) {
    write_slab(dataset, FieldView::packed(&nothing, {}, field.precision), grid.dimensions);
  }
  dataset.close();
  check(H5Fflush(file.id(), H5F_SCOPE_GLOBAL), "bringing a file to the disk");
  file.close();
}

Survey survey_written(const fs::path& path, const Grid& grid, SlabTransfer& transfer) {
  const DatasetReader reader({path, field_dataset}, grid);
  Survey survey;
  transfer.visit_scratch([&](const FieldView& slab) {
    reader.read(slab);
    survey.merge(cpu::survey(slab, slab.box, grid.cells));
  });
  return survey;
}

}  // namespace

void write_snapshot(const Communicator& communicator, const fs::path& path, const SnapshotHeader& header,
                    const Grid& grid, const FieldView& field, SlabTransfer& transfer) {
  const ProfilerRange range("write snapshot");
  const PendingFile pending(path);
  communicator.on_root([&] { create_snapshot_file(pending.path(), header, grid, field.precision); });
  write_blocks(communicator, pending.path(), grid, field, transfer);
  communicator.barrier();
  const Survey written = communicator.merge(
      communicator.together([&] { return survey_written(pending.path(), grid, transfer); }));
  communicator.on_root([&] {
    if (written.checksum() != header.checksum) {
      throw Error(fmt::format("'{}' does not read back as it was written; the disk is full or failing",
                              path.string()));
    }
    pending.commit();
  });
}

}  // namespace halocline
