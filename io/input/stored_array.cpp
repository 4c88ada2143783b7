#include "io/input/stored_array.hpp"

#include <fmt/format.h>

#include <array>
#include <fstream>

#include "core/errors.hpp"
#include "io/input/foreign_formats.hpp"
#include "io/input/hdf5/hdf5_array.hpp"
#include "io/input/npy/npy_array.hpp"
#include "io/input/tiff/tiff_array.hpp"

namespace halocline {
namespace {

constexpr std::string_view dataset_if_none_is_given = "u";

/// A format whose files hold one array, which has no name.
struct SingleArrayFormat {
  std::string_view noun;
  bool (*starts_file)(std::string_view);
  std::unique_ptr<StoredArray> (*open)(const DatasetReference&);
};

constexpr std::array single_array_formats{
    SingleArrayFormat{"array", starts_npy_file, open_npy_array},
    SingleArrayFormat{"image", starts_tiff_file, open_tiff_array},
};

/// Null if the file has another format, or cannot be read.
const SingleArrayFormat* single_array_format_of(const std::filesystem::path& file) {
  constexpr std::size_t longest_signature = 8;
  std::string start(longest_signature, '\0');
  start.resize(std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  for (const SingleArrayFormat& format : single_array_formats) {
    if (format.starts_file(start)) return &format;
  }
  return nullptr;
}

}  // namespace

std::unique_ptr<StoredArray> open_array(const DatasetReference& source) {
  if (const SingleArrayFormat* format = single_array_format_of(source.file)) {
    if (source.dataset != dataset_if_none_is_given) {
      throw Error(fmt::format("'{}' holds a single {}, and no dataset '{}'; leave dataset out",
                              source.file.string(), format->noun, source.dataset));
    }
    return format->open(source);
  }
  if (!is_hdf5_file(source.file)) refuse_foreign_file(source);
  return open_hdf5_array(source);
}

std::string describe_dataset(const DatasetReference& source) {
  if (const SingleArrayFormat* format = single_array_format_of(source.file))
    return fmt::format("the {} in '{}'", format->noun, source.file.string());
  return fmt::format("the dataset '{}' in '{}'", source.dataset, source.file.string());
}

}  // namespace halocline
