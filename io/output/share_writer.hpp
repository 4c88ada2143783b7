#pragma once

#include <atomic>
#include <filesystem>
#include <span>
#include <vector>

#include "io/output/write_buffer.hpp"

namespace halocline {

/// Where a field of the buffer goes in a file.
struct FieldPlace {
  std::size_t field = 0;
  Index offset = 0;
  bool has_voids = false;
};

/// What a rank has written of a field, and found on reading it back.
struct ShareReport {
  std::uint64_t checksum = 0;  ///< Of the values whose first byte it wrote.
  bool differs = false;        ///< Whether the file has other bytes than the buffer.

  void merge(const ShareReport& other);
};

/// Claims the space for a rank's share of a file that is laid out already. Then writes it, syncs it and reads
/// it back. Returns a report for each field, which is incomplete if `cancelled` is set meanwhile.
///
/// It calls neither MPI nor HDF5, so any thread may run it.
std::vector<ShareReport> write_share(const std::filesystem::path& path, WriteBuffer& buffer,
                                     std::span<const FieldPlace> places, int rank,
                                     const std::atomic<bool>& cancelled);

}  // namespace halocline
