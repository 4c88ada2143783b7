#include "io/input/hdf5/hdf5_array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <mutex>

#include "core/errors.hpp"
#include "io/input/hdf5/any_attribute.hpp"
#include "io/input/hdf5/dimension_scales.hpp"
#include "io/input/hdf5/filters.hpp"
#include "io/input/hdf5/linked_files.hpp"
#include "io/input/hdf5/lookup.hpp"
#include "io/input/hdf5/netcdf_encoding.hpp"
#include "io/input/hdf5/storage.hpp"

namespace halocline {
namespace hdf5 {
namespace {

/// What must be known of a dataset before it can be opened for reading.
struct FirstLook {
  explicit FirstLook(const DatasetReference& source) {
    const Handle dataset = find_numbers(source);
    prepare_filters(dataset);
    dimensions = read_dimensions(dataset);
    external_folder = folder_of_external_storage(dataset);
  }

  std::vector<Dimension> dimensions;
  std::optional<std::filesystem::path> external_folder;
};

/// A growing virtual dataset is opened so that it ends with its shortest source. What the first look saw
/// beyond that end is then missing.
Handle open_for_reading(const DatasetReference& source, const FirstLook& look) {
  const Handle access = dataset_access();
  check(H5Pset_virtual_view(access.id(), H5D_VDS_FIRST_MISSING), "choosing a virtual dataset's extent");
  if (look.external_folder)
    check(H5Pset_efile_prefix(access.id(), look.external_folder->c_str()), "locating external storage");
  return find_numbers(source, access);
}

class Hdf5Array final : public StoredArray {
 public:
  Hdf5Array(const DatasetReference& source, FirstLook look)
      : description_(describe_dataset(source)),
        dataset_(open_for_reading(source, look)),
        dimensions_(std::move(look.dimensions)),
        shape_(shape_of(dataset_)),
        encoding_(read_encoding(dataset_)),
        storage_(dataset_),
        is_from_matlab_(has_attribute(dataset_, "MATLAB_class")) {
    if (text_of(dataset_, "MATLAB_class") == "char" || has_attribute(dataset_, "MATLAB_empty") ||
        has_attribute(dataset_, "MATLAB_object_decode"))
      throw Error(description_ + " does not hold real numbers");
    interpret_fill_value();
  }

  const std::vector<Dimension>& dimensions() const override { return dimensions_; }
  const Encoding& encoding() const override { return encoding_; }
  bool is_from_matlab() const override { return is_from_matlab_; }
  bool is_compressed() const override { return has_filters(dataset_); }

  std::vector<std::string> prepare(const ArrayPart& part) override {
    try {
      links_ = check_linked_files(dataset_, part);
    } catch (const Error& error) {
      throw Error(fmt::format("{} {}", description_, error.what()));
    }
    std::vector<std::string> warnings = links_.warnings;
    for (std::string& warning : warnings) warning = fmt::format("{} {}", description_, warning);
    return warnings;
  }

  StoredValues read(const ArrayPart& part) const override {
    StoredValues stored{std::vector<double>(part.volume(), fill_value_)};
    ArrayPart inside = part;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis)
      inside.count[axis] =
          std::clamp<Index>(static_cast<Index>(shape_[axis]) - part.start[axis], 0, part.count[axis]);
    const std::vector<std::uint8_t> is_stored = read_inside(part, inside, stored.values);
    for (std::size_t cell = 0; cell < is_stored.size(); ++cell) {
      if (is_stored[cell] == 0) stored.mark(cell, unstored_state_);
    }
    return stored;
  }

 private:
  /// In netCDF and in a virtual dataset, a cell without storage is missing. Plain HDF5 does not say whether
  /// its fill value is a background or a gap, but a fill value that was set to 0 can only be a background.
  void interpret_fill_value() {
    if (is_netcdf_variable(dataset_) || has_attribute(dataset_, "_FillValue") || is_virtual(dataset_)) return;
    const std::optional<double> chosen = chosen_fill_value(dataset_);
    fill_value_ = chosen.value_or(0);
    unstored_state_ = chosen ? CellState::good : CellState::unwritten;
    if (fill_value_ != 0) encoding_.prefill = chosen;
  }

  /// Reads the corner `inside` of `part`, which is what the dataset has of it. Returns for each cell of the
  /// part whether anything is stored for it, or nothing if that is so for all.
  std::vector<std::uint8_t> read_inside(const ArrayPart& part, const ArrayPart& inside,
                                        std::vector<double>& values) const {
    if (inside.volume() == 0 || storage_.is_empty()) return std::vector<std::uint8_t>(values.size());
    static std::mutex library_mutex;  // HDF5 is not thread-safe.
    const std::scoped_lock lock(library_mutex);
    silence_error_printing();
    const Handle in_file(H5Dget_space(dataset_.id()), "reading a dataset's shape");
    const Handle in_memory = make_space({part.count.begin(), part.count.end()});
    select_part(in_file, inside);
    select_part(in_memory, {std::vector<Index>(shape_.size()), inside.count});
    if (H5Dread(dataset_.id(), H5T_NATIVE_DOUBLE, in_memory.id(), in_file.id(), H5P_DEFAULT, values.data()) <
        0) {
      if (links_.absent_filter) throw Error(*links_.absent_filter);
      fail_to_read(dataset_);
    }
    if (storage_.is_complete() && inside.count == part.count) return {};
    return storage_.stored_cells(in_file, in_memory, part);
  }

  std::string description_;
  Handle dataset_;
  std::vector<Dimension> dimensions_;
  Shape shape_;
  Encoding encoding_;
  Storage storage_;
  bool is_from_matlab_;
  LinkFindings links_;
  double fill_value_ = 0;
  CellState unstored_state_ = CellState::missing;
};

}  // namespace
}  // namespace hdf5

bool is_hdf5_file(const std::filesystem::path& file) {
  // The signature is at the start, or after a user block of 512 bytes or a higher power of two.
  constexpr std::string_view signature = "\x89HDF\r\n\x1A\n";
  std::ifstream stream(file, std::ios::binary);
  std::string found(signature.size(), '\0');
  for (std::streamoff offset = 0; stream.seekg(offset).read(found.data(), std::ssize(found));
       offset = std::max<std::streamoff>(2 * offset, 512)) {
    if (found == signature) return true;
  }
  return false;
}

std::unique_ptr<StoredArray> open_hdf5_array(const DatasetReference& source) {
  return std::make_unique<hdf5::Hdf5Array>(source, hdf5::FirstLook(source));
}

}  // namespace halocline
