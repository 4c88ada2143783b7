#include "io/input/tiff/stack_description.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>

namespace halocline::tiff {
namespace {

constexpr int z_axis = 2;
constexpr Index most_pages = Index{1} << 31;

/// The text between the first `opening` and the next `closing`, or the end.
std::optional<std::string_view> text_after(std::string_view text, std::string_view opening, char closing) {
  const std::size_t start = text.find(opening);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + opening.size());
  return text.substr(0, text.find(closing));
}

[[noreturn]] void refuse_counts(const DataFile& file) {
  file.refuse_as_damaged("its description gives an impossible number of pages");
}

/// 1 if there is no text.
Index parse_count(const DataFile& file, std::optional<std::string_view> text) {
  Index count = 1;
  if (text && std::from_chars(text->data(), text->data() + text->size(), count).ec != std::errc())
    refuse_counts(file);
  return count;
}

/// A single axis that is not time is z, whatever its name: tifffile calls the pages of a plain stack
/// channels.
std::vector<Dimension> long_dimensions(const DataFile& file, std::vector<Dimension> dimensions) {
  Index pages = 1;
  for (const Dimension& dimension : dimensions) {
    if (dimension.length < 1 || dimension.length > most_pages / pages) refuse_counts(file);
    pages *= dimension.length;
  }
  std::erase_if(dimensions, [](const Dimension& dimension) { return dimension.length == 1; });
  if (dimensions.size() == 1 && !dimensions.front().is_time) return {page_dimension(pages)};
  return dimensions;
}

std::vector<Dimension> hyperstack_dimensions(const DataFile& file, Index frames, Index slices,
                                             Index channels) {
  return long_dimensions(file, {{.length = frames, .name = "frame", .is_time = true},
                                {.length = slices, .name = "slice", .axis = z_axis},
                                {.length = channels, .name = "channel"}});
}

[[noreturn]] void refuse_hyperstack(const DataFile& file, std::string_view what) {
  file.refuse(fmt::format("is {}; save one channel at one time as a plain stack", what));
}

/// Lines such as "slices=40".
StackDescription read_imagej(const DataFile& file, std::string_view text) {
  const auto value = [&](std::string_view key) { return text_after(text, fmt::format("\n{}=", key), '\n'); };
  const auto count = [&](std::string_view key) { return parse_count(file, value(key)); };
  StackDescription stack{
      .dimensions = hyperstack_dimensions(file, count("frames"), count("slices"), count("channels")),
      .may_have_one_directory = true,
      .is_calibrated = value("cf").has_value()};
  if (stack.dimensions.empty()) stack.dimensions = long_dimensions(file, {page_dimension(count("images"))});
  if (value("images") && count("images") != stack.page_count()) {
    refuse_hyperstack(file,
                      fmt::format("an ImageJ stack of {} images, whose frames, slices and channels make {}",
                                  count("images"), stack.page_count()));
  }
  const std::string_view order = value("order").value_or("czt");
  if (stack.dimensions.size() > 1 && order != "czt" && order != "default")
    refuse_hyperstack(file, "an ImageJ hyperstack with its pages in an unusual order");
  return stack;
}

/// XML that may give each page any place, in any of several images and files. Only a plain stack is certain.
StackDescription read_ome(const DataFile& file, std::string_view text) {
  const auto count = [&](std::string_view key) {
    return parse_count(file, text_after(text, fmt::format(" {}=\"", key), '"'));
  };
  StackDescription stack{hyperstack_dimensions(file, count("SizeT"), count("SizeZ"), count("SizeC"))};
  const std::string_view once_per_image = " DimensionOrder=";
  if (stack.dimensions.size() > 1 || text.find(once_per_image) != text.rfind(once_per_image))
    refuse_hyperstack(file, "an OME-TIFF with several images, or with more than one of z, time and channels");
  return stack;
}

/// JSON with the shape of the array that was saved. A shape that does not end in the page's is left over from
/// another image, and says nothing about this one.
StackDescription read_tifffile(const DataFile& file, std::string_view text, const PageFormat& format) {
  const nlohmann::json json = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object() || !json.contains("shape") || !json["shape"].is_array()) return {};
  std::vector<Dimension> dimensions;
  for (const nlohmann::json& length : json["shape"]) {
    if (!length.is_number_integer()) return {};
    if (length != 1) dimensions.push_back({.length = length.get<Index>()});
  }
  for (const Index side : {format.width, format.height}) {
    if (side == 1) continue;
    if (dimensions.empty() || dimensions.back().length != side) return {};
    dimensions.pop_back();
  }
  return {.dimensions = long_dimensions(file, dimensions),
          .may_have_one_directory = json.contains("truncated")};
}

}  // namespace

Index StackDescription::page_count() const {
  Index count = 1;
  for (const Dimension& dimension : dimensions) count *= dimension.length;
  return count;
}

StackDescription read_description(const DataFile& file, const PageList& list) {
  const std::string_view text = list.description;
  if (text.starts_with("ImageJ=") || text.starts_with("SCIFIO=")) return read_imagej(file, text);
  if (text.starts_with('{')) return read_tifffile(file, text, list.format);
  if (text.find("openmicroscopy.org/Schemas/OME") != std::string_view::npos) return read_ome(file, text);
  return {};
}

Dimension page_dimension(Index length) { return {.length = length, .name = "page", .axis = z_axis}; }

}  // namespace halocline::tiff
