#include "io/hdf5.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <iostream>

#include "core/errors.hpp"

namespace halocline::hdf5 {
namespace {

/// HDF5 opens the sources of a virtual dataset with file locks, whatever `file_access` says. If that fails,
/// as it does for a file that is open without them, it reads the source as zeros. Only this variable prevents
/// that. It is set before `main`, while there is one thread.
[[maybe_unused]] const bool locks_are_off = setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0) == 0;

/// Stops HDF5 from printing errors itself, and from closing at exit a file that an error has left open.
void prepare_library() {
  static const bool prepared = [] {
    H5dont_atexit();  // Fails only if the library is in use already, which does no harm.
    silence_error_printing();
    return true;
  }();
  static_cast<void>(prepared);
}

herr_t keep_innermost(unsigned depth, const H5E_error2_t* error, void* cause) {
  if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(cause) = error->desc;
  return 0;
}

void write_scalar_attribute(const Handle& object, const char* name, hid_t type, const void* value) {
  const Handle space(H5Screate(H5S_SCALAR), "making a dataspace");
  Handle attribute(H5Acreate2(object.id(), name, type, space.id(), H5P_DEFAULT, H5P_DEFAULT),
                   "creating an attribute");
  check(H5Awrite(attribute.id(), type, value), "writing an attribute");
  attribute.close();
}

bool is_single_value(const Handle& attribute) {
  const Handle space(H5Aget_space(attribute.id()), "reading an attribute's shape");
  return check(H5Sget_simple_extent_npoints(space.id()), "reading an attribute's shape") == 1;
}

template <class Value>
Value read_number(const Handle& attribute, hid_t type) {
  Value value{};
  check(H5Aread(attribute.id(), type, &value), "reading an attribute");
  return value;
}

std::string read_text(const Handle& attribute, const Handle& type) {
  std::string text(size_of(type), '\0');
  check(H5Aread(attribute.id(), type.id(), text.data()), "reading an attribute");
  return text.substr(0, text.find('\0'));
}

herr_t collect_attribute_name(hid_t /*object*/, const char* name, const H5A_info_t* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

void fail(std::string_view action) {
  std::string cause = "no reason given";
  if (H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause) < 0) cause = "unknown reason";
  std::ranges::replace(cause, '\n', ' ');
  throw Error(fmt::format("HDF5 failed while {}: {}", action, cause));
}

void silence_error_printing() { check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr), "starting"); }

Handle::~Handle() {
  const bool unwinding = std::uncaught_exceptions() > 0;
  if (id_ == H5I_INVALID_HID || (unwinding && closing_ == Closing::collective)) return;
  if (H5Idec_ref(id_) < 0 && !unwinding) std::cerr << "warning: HDF5 failed while closing an object\n";
}

void Handle::close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)), "closing"); }

Handle file_access() {
  prepare_library();
  Handle access(H5Pcreate(H5P_FILE_ACCESS), "making a property list");
  check(H5Pset_file_locking(access.id(), false, true), "turning off file locks");
  check(H5Pset_libver_bounds(access.id(), H5F_LIBVER_V18, H5F_LIBVER_LATEST), "choosing the file format");
  return access;
}

Handle open_to_read(const std::filesystem::path& path) {
  const Handle access = file_access();
  // For each short row of a block, HDF5 reads as much as this buffer holds. Its default of 64 KiB would fetch
  // the neighbouring blocks too, and without it a strided read would take a system call for each value.
  constexpr std::size_t page_bytes = 4096;
  check(H5Pset_sieve_buf_size(access.id(), page_bytes), "sizing the read buffer");
  return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id()), fmt::format("opening '{}'", path.string())};
}

Handle dataset_access() {
  prepare_library();
  Handle access(H5Pcreate(H5P_DATASET_ACCESS), "making a property list");
  check(H5Pset_chunk_cache(access.id(), 10007, std::size_t{256} << 20U, 0.75), "sizing the chunk cache");
  return access;
}

Handle open_dataset(const Handle& file, const std::string& name, const Handle& access) {
  return {H5Dopen2(file.id(), name.c_str(), access.id()), fmt::format("opening the dataset '{}'", name)};
}

std::size_t size_of(const Handle& type) {
  const std::size_t bytes = H5Tget_size(type.id());
  if (bytes == 0) fail("reading the size of a type");
  return bytes;
}

Shape shape_of(const Handle& dataset) {
  const Handle space(H5Dget_space(dataset.id()), "reading a dataset's shape");
  Shape shape(check(H5Sget_simple_extent_ndims(space.id()), "reading a dataset's shape"));
  check(H5Sget_simple_extent_dims(space.id(), shape.data(), nullptr), "reading a dataset's shape");
  return shape;
}

Handle make_space(const Shape& shape) {
  return {H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr), "making a dataspace"};
}

hid_t memory_type(Precision precision) {
  return precision == Precision::float64 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
}

Shape in_file_order(const Index3& counts, int dimensions) {
  return {counts.rend() - dimensions, counts.rend()};
}

Handle select_box(const Handle& dataset, const Box& box, int dimensions) {
  Handle space(H5Dget_space(dataset.id()), "reading a dataset's shape");
  if (box.empty()) {
    check(H5Sselect_none(space.id()), "selecting nothing");
    return space;
  }
  const int leading_axes =
      check(H5Sget_simple_extent_ndims(space.id()), "reading a dataset's shape") - dimensions;
  Shape start = in_file_order(box.lower, dimensions);
  Shape count = in_file_order(box.extents(), dimensions);
  start.insert(start.begin(), leading_axes, 0);
  count.insert(count.begin(), leading_axes, 1);
  check(H5Sselect_hyperslab(space.id(), H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr),
        "selecting a block");
  return space;
}

void write_attribute(const Handle& object, const char* name, std::int64_t value) {
  write_scalar_attribute(object, name, H5T_NATIVE_INT64, &value);
}

void write_attribute(const Handle& object, const char* name, double value) {
  write_scalar_attribute(object, name, H5T_NATIVE_DOUBLE, &value);
}

/// Text is stored as fixed-length UTF-8, which is the type that netCDF readers recognise as text.
void write_attribute(const Handle& object, const char* name, const std::string& value) {
  const Handle type(H5Tcopy(H5T_C_S1), "making a string type");
  check(H5Tset_size(type.id(), value.size() + 1), "making a string type");
  check(H5Tset_cset(type.id(), H5T_CSET_UTF8), "making a string type");
  write_scalar_attribute(object, name, type.id(), value.c_str());
}

void write_attributes(const Handle& object, const Attributes& attributes) {
  for (const Attributes::Entry& entry : attributes.entries)
    std::visit([&](const auto& value) { write_attribute(object, entry.name.c_str(), value); }, entry.value);
}

Attributes read_attributes(const Handle& object) {
  std::vector<std::string> names;
  check(H5Aiterate2(object.id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_attribute_name, &names),
        "listing attributes");
  Attributes attributes;
  for (const std::string& name : names) {
    const Handle attribute(H5Aopen(object.id(), name.c_str(), H5P_DEFAULT), "opening an attribute");
    if (!is_single_value(attribute)) continue;
    const Handle type(H5Aget_type(attribute.id()), "reading an attribute's type");
    if (H5Tget_class(type.id()) == H5T_INTEGER)
      attributes.entries.push_back({name, read_number<std::int64_t>(attribute, H5T_NATIVE_INT64)});
    if (H5Tget_class(type.id()) == H5T_FLOAT)
      attributes.entries.push_back({name, read_number<double>(attribute, H5T_NATIVE_DOUBLE)});
    if (H5Tget_class(type.id()) == H5T_STRING && H5Tis_variable_str(type.id()) == 0)
      attributes.entries.push_back({name, read_text(attribute, type)});
  }
  return attributes;
}

std::string library_version() {
  return fmt::format("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE);
}

}  // namespace halocline::hdf5
