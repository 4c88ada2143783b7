#include "io/input/hdf5/linked_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <sstream>

#include "core/errors.hpp"
#include "io/input/hdf5/filters.hpp"
#include "io/input/hdf5/lookup.hpp"
#include "io/input/hdf5/netcdf_encoding.hpp"
#include "io/input/hdf5/storage.hpp"

namespace halocline::hdf5 {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& file) {
  std::error_code ignored;
  return fs::exists(file, ignored);
}

ArrayPart whole_of(const Handle& dataset) {
  const Shape shape = shape_of(dataset);
  return {std::vector<Index>(shape.size()), {shape.begin(), shape.end()}};
}

struct ExternalFile {
  fs::path name;
  std::uintmax_t least_bytes = 0;
};

std::vector<ExternalFile> external_files(const Handle& dataset) {
  const Handle creation(H5Dget_create_plist(dataset.id()), "reading a dataset's properties");
  const Handle type(H5Dget_type(dataset.id()), "reading a dataset's type");
  const int count = check(H5Pget_external_count(creation.id()), "listing external files");
  hsize_t bytes_left = whole_of(dataset).volume() * hdf5::size_of(type);
  std::vector<ExternalFile> files;
  for (int number = 0; number < count && bytes_left > 0; ++number) {
    std::vector<char> name(PATH_MAX + 1);
    off_t offset = 0;
    hsize_t bytes = 0;
    check(H5Pget_external(creation.id(), number, PATH_MAX, name.data(), &offset, &bytes),
          "listing external files");
    bytes = std::min(bytes, bytes_left);
    bytes_left -= bytes;
    files.push_back({name.data(), offset + bytes});
  }
  return files;
}

void check_external_files(const Handle& dataset) {
  const Handle access(H5Dget_access_plist(dataset.id()), "reading a dataset's properties");
  const fs::path folder =
      fetch_text([&](char* text, std::size_t size) { return H5Pget_efile_prefix(access.id(), text, size); });
  for (const ExternalFile& file : external_files(dataset)) {
    const std::string path = folder / file.name;
    std::error_code failure;
    const std::uintmax_t bytes = fs::file_size(path, failure);
    if (failure)
      throw Error(fmt::format("keeps values in '{}', which cannot be read: {}", path, failure.message()));
    if (bytes < file.least_bytes)
      throw Error(
          fmt::format("keeps values in '{}', which has only {} of {} bytes", path, bytes, file.least_bytes));
  }
}

/// Looks for a virtual dataset's source file in the places where HDF5 does, in the same order.
std::optional<fs::path> find_source_file(const fs::path& parent, fs::path name) {
  if (name == ".") return parent;
  if (name.is_absolute() && is_there(name)) return name;
  if (name.is_absolute()) name = name.filename();
  std::vector<fs::path> folders;
  const char* prefixes = std::getenv("HDF5_VDS_PREFIX");
  std::istringstream list(prefixes == nullptr ? "" : prefixes);
  constexpr std::string_view origin = "${ORIGIN}";
  for (std::string folder; std::getline(list, folder, ':');)
    folders.emplace_back(folder.starts_with(origin) ? folder.replace(0, origin.size(), parent.parent_path())
                                                    : folder);
  folders.insert(folders.end(), {parent.parent_path(), "."});
  const auto found = std::ranges::find_if(folders, [&](const fs::path& one) { return is_there(one / name); });
  return found == folders.end() ? std::nullopt : std::optional(*found / name);
}

/// The name with each "%%" as "%". Nothing if it has a "%b", which makes it a pattern for a series of
/// sources.
std::optional<std::string> literal_name(std::string name) {
  for (std::size_t at = name.find('%'); at != std::string::npos; at = name.find('%', at + 1)) {
    if (name[at + 1] == 'b') return {};
    name.erase(at, 1);
  }
  return name;
}

bool is_unlimited(const Handle& selection) {
  if (H5Sget_select_type(selection.id()) != H5S_SEL_HYPERSLABS ||
      check(H5Sis_regular_hyperslab(selection.id()), "reading a selection") == 0)
    return false;
  Shape count(H5S_MAX_RANK);
  Shape block(H5S_MAX_RANK);
  check(H5Sget_regular_hyperslab(selection.id(), nullptr, nullptr, count.data(), block.data()),
        "reading a selection");
  return std::ranges::count(count, H5S_UNLIMITED) + std::ranges::count(block, H5S_UNLIMITED) > 0;
}

/// Whether a source has all the values that one mapping takes from it.
bool is_large_enough(const Handle& source, const Handle& taken, const Handle& given) {
  if (is_unlimited(taken)) return true;  // The virtual dataset then ends where the source does.
  if (H5Sget_select_type(taken.id()) == H5S_SEL_ALL)
    return whole_of(source).volume() == check(H5Sget_select_npoints(given.id()), "reading a selection");
  const Shape shape = shape_of(source);
  Shape first(check(H5Sget_simple_extent_ndims(taken.id()), "reading a selection"));
  Shape last(first.size());
  check(H5Sget_select_bounds(taken.id(), first.data(), last.data()), "reading a selection");
  return std::ranges::equal(last, shape, std::less{});
}

bool maps_every_cell(const Handle& dataset, const std::vector<Handle>& selections) {
  Index mapped = 0;
  for (const Handle& selection : selections)
    mapped += check(H5Sget_select_npoints(selection.id()), "reading a selection");
  return mapped >= whole_of(dataset).volume();
}

void check_links(const Handle& dataset, const ArrayPart& part, int depth, LinkFindings& findings);

Handle open_source(const Handle& dataset, const std::string& file, const std::string& name) {
  const std::optional<fs::path> path = find_source_file(file_of(dataset), file);
  if (!path) throw Error("is not there");
  try {
    return find_numbers({*path, name});
  } catch (const Error& error) {
    throw Error(fmt::format("cannot be read: {}", error.what()));
  }
}

void check_source(const Handle& dataset, const Handle& creation, std::size_t number, const Handle& given,
                  int depth, LinkFindings& findings) {
  const auto name_from = [&](auto get) {
    return literal_name(
        fetch_text([&](char* text, std::size_t size) { return get(creation.id(), number, text, size); }));
  };
  const std::optional<std::string> file = name_from(H5Pget_virtual_filename);
  const std::optional<std::string> name = name_from(H5Pget_virtual_dsetname);
  if (!file || !name) return;  // The virtual dataset ends where a series does.
  const std::string takes = fmt::format("takes values from '{}' in '{}', which", *name, *file);
  try {
    const Handle source = open_source(dataset, *file, *name);
    const Handle taken(H5Pget_virtual_srcspace(creation.id(), number), "reading a virtual dataset's sources");
    if (!is_large_enough(source, taken, given))
      throw Error(fmt::format("has the shape [{}] and no longer fits", fmt::join(shape_of(source), ", ")));
    const Storage storage(source);
    if (storage.is_empty() && !is_unlimited(taken)) throw Error("was never written");
    if (!storage.is_complete() && !is_virtual(source) && chosen_fill_value(source) != 0.0)
      findings.warnings.push_back(takes + " was written only in part");
    prepare_filters(source);
    if (!findings.absent_filter) findings.absent_filter = describe_absent_filter(source);
    check_links(source, whole_of(source), depth + 1, findings);
  } catch (const Error& error) {
    throw Error(fmt::format("{} {}", takes, error.what()));
  }
}

void check_links(const Handle& dataset, const ArrayPart& part, int depth, LinkFindings& findings) {
  constexpr int deepest = 8;
  check_external_files(dataset);
  if (!is_virtual(dataset)) return;
  if (depth == deepest) throw Error("seems to be its own source");
  const Handle creation(H5Dget_create_plist(dataset.id()), "reading a dataset's properties");
  const std::vector<Handle> selections = mapped_selections(dataset);
  for (std::size_t number = 0; number < selections.size(); ++number) {
    if (selection_touches(selections[number], part))
      check_source(dataset, creation, number, selections[number], depth, findings);
  }
  if (depth > 0 && !maps_every_cell(dataset, selections)) throw Error("has cells without a source");
}

}  // namespace

std::optional<fs::path> folder_of_external_storage(const Handle& dataset) {
  const std::vector<ExternalFile> files = external_files(dataset);
  const fs::path folder = file_of(dataset).parent_path();
  const auto is_beside = [&](const ExternalFile& file) { return is_there(folder / file.name); };
  return std::ranges::any_of(files, is_beside) ? std::optional(folder) : std::nullopt;
}

std::vector<Handle> mapped_selections(const Handle& dataset) {
  const Handle creation(H5Dget_create_plist(dataset.id()), "reading a dataset's properties");
  std::size_t count = 0;
  check(H5Pget_virtual_count(creation.id(), &count), "reading a virtual dataset's sources");
  const ArrayPart whole = whole_of(dataset);
  std::vector<Handle> selections;
  for (std::size_t number = 0; number < count; ++number) {
    Handle selection(H5Pget_virtual_vspace(creation.id(), number), "reading a virtual dataset's sources");
    if (is_unlimited(selection)) select_part(selection, whole, H5S_SELECT_AND);
    selections.push_back(std::move(selection));
  }
  return selections;
}

bool selection_touches(const Handle& selection, const ArrayPart& part) {
  const Shape first(part.start.begin(), part.start.end());
  Shape last = first;
  for (std::size_t axis = 0; axis < last.size(); ++axis) last[axis] += part.count[axis] - 1;
  return part.volume() > 0 && check(H5Sselect_intersect_block(selection.id(), first.data(), last.data()),
                                    "comparing selections") > 0;
}

LinkFindings check_linked_files(const Handle& dataset, const ArrayPart& part) {
  LinkFindings findings;
  check_links(dataset, part, 0, findings);
  return findings;
}

}  // namespace halocline::hdf5
