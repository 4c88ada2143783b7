#include "io/input/npy/npy_array.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/input/npy/npy_header.hpp"
#include "io/input/raw_array.hpp"

namespace halocline {
namespace npy {
namespace {

class NpyArray final : public StoredArray {
 public:
  explicit NpyArray(const std::filesystem::path& path) : file_(path), header_(read_header(file_)) {
    for (const Index length : header_.shape) dimensions_.push_back({.length = length});
  }

  const std::vector<Dimension>& dimensions() const override { return dimensions_; }
  const Encoding& encoding() const override { return encoding_; }
  bool is_from_matlab() const override { return false; }
  bool is_compressed() const override { return false; }
  bool is_column_major() const override { return header_.is_fortran_order; }

  std::vector<std::string> prepare(const ArrayPart& /*part*/) override {
    const Index surplus = file_.size() - header_.data_offset - header_.data_bytes;
    if (surplus == 0) return {};
    return {fmt::format(
        "'{}' goes on for {} bytes after its array; if several were saved to it, only the first is read",
        file_.path().string(), surplus)};
  }

  StoredValues read(const ArrayPart& part) const override {
    StoredValues stored{std::vector<double>(part.volume())};
    const RawArray array{header_.data_offset, slowest_first(header_.shape), header_.type};
    array.read(file_, {slowest_first(part.start), slowest_first(part.count)}, stored.values);
    return stored;
  }

 private:
  std::vector<Index> slowest_first(std::vector<Index> per_dimension) const {
    if (header_.is_fortran_order) std::ranges::reverse(per_dimension);
    return per_dimension;
  }

  DataFile file_;
  Header header_;
  std::vector<Dimension> dimensions_;
  Encoding encoding_;
};

}  // namespace
}  // namespace npy

bool starts_npy_file(std::string_view start) { return start.starts_with(npy::signature); }

std::unique_ptr<StoredArray> open_npy_array(const DatasetReference& source) {
  return std::make_unique<npy::NpyArray>(source.file);
}

}  // namespace halocline
