#pragma once

#include "io/snapshot_header.hpp"
#include "kernels/slab_transfer.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

/// Collective. Writes a snapshot or checkpoint of a distributed field.
///
/// The root lays the file out under a temporary name, and all ranks write their blocks through parallel
/// HDF5. They then read them back: only a file that matches the header's checksum and has reached the
/// disk gets its final name.
void write_snapshot(const Communicator& communicator, const std::filesystem::path& path,
                    const SnapshotHeader& header, const Grid& grid, const FieldView& field,
                    SlabTransfer& transfer);

}  // namespace halocline
