#include "io/input/stored_array.hpp"

#include <fmt/format.h>

#include "io/input/foreign_formats.hpp"
#include "io/input/hdf5/hdf5_array.hpp"

namespace halocline {

std::unique_ptr<StoredArray> open_array(const DatasetReference& source) {
  if (!is_hdf5_file(source.file)) refuse_foreign_file(source);
  return open_hdf5_array(source);
}

std::string describe_dataset(const DatasetReference& source) {
  return fmt::format("the dataset '{}' in '{}'", source.dataset, source.file.string());
}

}  // namespace halocline
