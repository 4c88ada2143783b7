// Checked calls and owning handles for HDF5.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "core/attributes.hpp"
#include "core/grid.hpp"
#include "core/precision.hpp"

namespace halocline::hdf5 {

using Shape = std::vector<hsize_t>;

/// Throws an Error with HDF5's own description of the failure.
[[noreturn]] void fail(std::string_view action);

/// Stops HDF5 from printing errors itself. A thread-safe build of it needs this call from every thread.
void silence_error_printing();

template <class Status>
Status check(Status status, std::string_view action) {
  if (status < 0) fail(action);
  return status;
}

/// Owns any HDF5 identifier.
class Handle {
 public:
  /// A handle that all ranks must close together is left open while an exception unwinds. Closing it would
  /// wait for the other ranks, and after a failed write it hangs or crashes.
  enum class Closing { local, collective };

  Handle(hid_t id, std::string_view action, Closing closing = Closing::local)
      : id_(check(id, action)), closing_(closing) {}
  Handle(Handle&& other) noexcept
      : id_(std::exchange(other.id_, H5I_INVALID_HID)), closing_(other.closing_) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle();

  hid_t id() const { return id_; }

  /// Closes now, so that a failure can be reported. A file that was written must be closed this way.
  void close();

 private:
  hid_t id_;
  Closing closing_;
};

/// File access properties that turn off file locks, which some Lustre and NFS mounts refuse, and choose a
/// format with checksums on all metadata.
Handle file_access();

/// Opens a file for this rank alone to read.
Handle open_to_read(const std::filesystem::path& path);

/// Dataset access properties with a chunk cache that is large enough for reading a field in pieces.
Handle dataset_access();

Handle open_dataset(const Handle& file, const std::string& name, const Handle& access = dataset_access());
/// The bytes of one value of a datatype.
std::size_t size_of(const Handle& type);

Shape shape_of(const Handle& dataset);
Handle make_space(const Shape& shape);
hid_t memory_type(Precision precision);

/// A grid's counts or indices in HDF5's order, slowest axis first.
Shape in_file_order(const Index3& counts, int dimensions);

/// The dataset's space with `box` selected on its last `dimensions` axes.
Handle select_box(const Handle& dataset, const Box& box, int dimensions);

void write_attribute(const Handle& object, const char* name, std::int64_t value);
void write_attribute(const Handle& object, const char* name, double value);
void write_attribute(const Handle& object, const char* name, const std::string& value);

void write_attributes(const Handle& object, const Attributes& attributes);

/// Reads the attributes that hold a single number or fixed-length text. Any others, which a user may
/// have added, are left out.
Attributes read_attributes(const Handle& object);

std::string library_version();

}  // namespace halocline::hdf5
