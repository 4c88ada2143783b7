#include "io/input/hdf5/lookup.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/input/stored_array.hpp"

namespace halocline::hdf5 {
namespace {

Handle open_file(const std::filesystem::path& file) {
  read_file(file, 1);  // If the file is missing or unreadable, this gives a clearer message than HDF5.
  try {
    return open_to_read(file);
  } catch (const Error& error) {
    throw Error(fmt::format("{}; the file may be cut short, damaged, or still being written", error.what()));
  }
}

herr_t collect_link_name(hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

H5I_type_t kind_of(const Handle& file, const std::string& name) {
  const hid_t object = H5Oopen(file.id(), name.c_str(), H5P_DEFAULT);
  return object < 0 ? H5I_BADID : H5Iget_type(Handle(object, "opening an object").id());
}

/// Where a link that is not a hard one points.
std::optional<std::string> link_target(const Handle& file, const std::string& name) {
  H5L_info_t link{};
  if (H5Lget_info(file.id(), name.c_str(), &link, H5P_DEFAULT) < 0 || link.type == H5L_TYPE_HARD) return {};
  std::string value(link.u.val_size, '\0');
  check(H5Lget_val(file.id(), name.c_str(), value.data(), value.size(), H5P_DEFAULT), "reading a link");
  if (link.type != H5L_TYPE_EXTERNAL) return fmt::format("'{}'", value.substr(0, value.find('\0')));
  const char* other_file = nullptr;
  const char* object = nullptr;
  check(H5Lunpack_elink_val(value.data(), value.size(), nullptr, &other_file, &object), "reading a link");
  return fmt::format("'{}' in '{}'", object, other_file);
}

void refuse_broken_link(const Handle& file, const DatasetReference& source) {
  std::filesystem::path so_far;
  for (const std::filesystem::path& step : std::filesystem::path(source.dataset)) {
    so_far /= step;
    const std::optional<std::string> target = link_target(file, so_far);
    if (!target || kind_of(file, so_far) != H5I_BADID) continue;
    throw Error(fmt::format("'{}' in '{}' is a link to {}, which cannot be opened", so_far.string(),
                            source.file.string(), *target));
  }
}

/// A dataset that was probably meant, perhaps in another group, or else the first of the file's datasets.
std::string suggest_dataset(const Handle& file, const std::string& wanted) {
  constexpr std::size_t most_listed = 20;
  std::vector<std::string> names;
  check(H5Lvisit(file.id(), H5_INDEX_NAME, H5_ITER_INC, collect_link_name, &names), "listing a file");
  std::erase_if(names, [&](const std::string& name) { return kind_of(file, name) != H5I_DATASET; });
  if (names.empty()) return "it has none at all";
  const auto last_step = [](const std::string& name) { return name.substr(name.rfind('/') + 1); };
  std::vector<std::string> namesakes = names;
  std::erase_if(namesakes, [&](const std::string& name) { return last_step(name) != last_step(wanted); });
  const std::optional<std::string> meant = namesakes.size() == 1 ? namesakes[0] : likely_meant(wanted, names);
  if (meant) return fmt::format("did you mean '{}'?", *meant);
  if (names.size() <= most_listed) return list_choices(names);
  return fmt::format("{} and {} more", list_choices({names.begin(), names.begin() + most_listed}),
                     names.size() - most_listed);
}

Handle find_dataset(const Handle& file, const DatasetReference& source, const Handle& access) {
  try {
    return open_dataset(file, source.dataset, access);
  } catch (const Error&) {
    refuse_broken_link(file, source);
    const bool is_group = kind_of(file, source.dataset) == H5I_GROUP;
    if (!is_group && H5Lexists(file.id(), source.dataset.c_str(), H5P_DEFAULT) > 0) throw;
    throw Error(fmt::format("'{}' has no dataset '{}'{}; {}", source.file.string(), source.dataset,
                            is_group ? ", only a group of that name" : "",
                            suggest_dataset(file, source.dataset)));
  }
}

}  // namespace

Handle find_numbers(const DatasetReference& source, const Handle& access) {
  Handle dataset = find_dataset(open_file(source.file), source, access);
  if (!holds_numbers(dataset)) throw Error(describe_dataset(source) + " does not hold real numbers");
  return dataset;
}

bool holds_numbers(const Handle& dataset) {
  const Handle type(H5Dget_type(dataset.id()), "reading a dataset's type");
  const H5T_class_t kind = H5Tget_class(type.id());
  return kind == H5T_FLOAT || kind == H5T_INTEGER || kind == H5T_ENUM;
}

std::filesystem::path file_of(const Handle& object) {
  return fetch_text([&](char* text, std::size_t size) { return H5Fget_name(object.id(), text, size); });
}

std::string path_of(const Handle& object) {
  return fetch_text([&](char* text, std::size_t size) { return H5Iget_name(object.id(), text, size); });
}

}  // namespace halocline::hdf5
