#include "io/input/tiff/tiff_array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "io/input/raw_array.hpp"
#include "io/input/tiff/stack.hpp"

namespace halocline {
namespace tiff {
namespace {

/// GDAL's marker is text, so it is rounded as the pixels were.
std::vector<double> read_missing_values(const Stack& stack) {
  const PageList& list = stack.list();
  if (list.no_data_text.empty()) return {};
  char* end = nullptr;
  const double marker = std::strtod(list.no_data_text.c_str(), &end);
  if (end == list.no_data_text.c_str()) stack.file().refuse_as_damaged("its GDAL_NODATA tag is no number");
  const NumberType type = list.format.decoded_type();
  if (type.kind != NumberKind::real || type.bytes != sizeof(float)) return {marker};
  constexpr double largest = std::numeric_limits<float>::max();
  return {std::isfinite(marker) ? static_cast<float>(std::clamp(marker, -largest, largest)) : marker};
}

class TiffArray final : public StoredArray {
 public:
  explicit TiffArray(const DatasetReference& source)
      : stack_(Stack::open(source.file)),
        dimensions_(stack_->description().dimensions),
        is_rescaled_(source.scale != 1 || source.offset != 0) {
    for (const Dimension& dimension : dimensions_) stack_shape_.push_back(dimension.length);
    dimensions_.push_back({.length = stack_->list().format.height, .name = "row", .axis = 1});
    dimensions_.push_back({.length = stack_->list().format.width, .name = "column", .axis = 0});
    encoding_.missing_values = read_missing_values(*stack_);
  }

  const std::vector<Dimension>& dimensions() const override { return dimensions_; }
  const Encoding& encoding() const override { return encoding_; }
  bool is_from_matlab() const override { return false; }
  bool is_compressed() const override {
    return std::ranges::any_of(stack_->list().pages, &Page::is_compressed);
  }

  std::vector<std::string> prepare(const ArrayPart& /*part*/) override {
    if (!stack_->description().is_calibrated || is_rescaled_) return {};
    return {fmt::format(
        "'{}' is read as it is stored, without ImageJ's calibration of its values; give that as 'scale' and "
        "'offset', as with 'offset: -32768' for signed 16-bit images",
        stack_->file().path().string())};
  }

  StoredValues read(const ArrayPart& part) const override {
    const auto in_page = [&](const std::vector<Index>& all) {
      return std::vector<Index>(all.begin() + std::ssize(stack_shape_), all.end());
    };
    const ArrayPart rectangle{in_page(part.start), in_page(part.count)};
    StoredValues stored{std::vector<double>(part.volume())};
    std::span<double> unread = stored.values;
    for (const Index page : positions_in(stack_shape_, part)) {
      stack_->read(page, rectangle, unread.first(rectangle.volume()));
      unread = unread.subspan(rectangle.volume());
    }
    return stored;
  }

 private:
  std::shared_ptr<const Stack> stack_;
  std::vector<Dimension> dimensions_;
  std::vector<Index> stack_shape_;  ///< The lengths of the dimensions before the rows and the columns.
  Encoding encoding_;
  bool is_rescaled_;
};

}  // namespace
}  // namespace tiff

bool starts_tiff_file(std::string_view start) {
  using namespace std::string_view_literals;
  constexpr std::array signatures{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv};
  return std::ranges::any_of(signatures, [&](std::string_view one) { return start.starts_with(one); });
}

std::unique_ptr<StoredArray> open_tiff_array(const DatasetReference& source) {
  return std::make_unique<tiff::TiffArray>(source);
}

}  // namespace halocline
