#include "io/case/field_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

/// Reads a word such as "zyx". Whether the axes suit the grid and the file is seen when the file is opened.
std::vector<int> read_axis_order(const Entry& entry) {
  std::vector<int> axes;
  for (const Entry& item : entry.one_or_more()) {
    for (const char letter : lower_case(item.text())) {
      const auto axis = static_cast<int>(std::ranges::find(axis_names, letter) - axis_names.begin());
      if (axis == axis_count || std::ranges::count(axes, axis) > 0) {
        entry.fail(
            fmt::format("expected each of the grid's axes once, slowest first, such as yx or zyx, not '{}'",
                        item.text()));
      }
      axes.push_back(axis);
    }
  }
  return axes;
}

std::vector<std::string> dataset_keys() {
  return {"file", "dataset", "index", "missing", "scale", "offset", "axes"};
}

}  // namespace

Variables field_variables(const Grid& grid, bool of_time) {
  Variables variables{Variable::x, Variable::y, Variable::cell};
  if (grid.dimensions == 3) variables.merge({Variable::z});
  if (of_time) variables.merge({Variable::t});
  return variables;
}

std::vector<std::string> dataset_keys_and(const std::string& other) {
  std::vector<std::string> keys = dataset_keys();
  keys.push_back(other);
  return keys;
}

DatasetReference read_dataset_reference(const Entry& section, const fs::path& case_file) {
  constexpr Index largest_index = Index{1} << 52;
  DatasetReference source{.file = read_input_path(section["file"], case_file),
                          .dataset = section["dataset"].given() ? section["dataset"].text() : "u"};
  if (section["index"].given()) {
    for (const Entry& item : section["index"].one_or_more())
      source.index.push_back(item.whole_number(-largest_index, largest_index));
  }
  if (section["axes"].given()) source.axes = read_axis_order(section["axes"]);
  if (section["scale"].given()) source.scale = section["scale"].number();
  if (section["offset"].given()) source.offset = section["offset"].number();
  if (section["missing"].given()) source.missing = section["missing"].number();
  return source;
}

fs::path read_input_path(const Entry& entry, const fs::path& case_file) {
  fs::path path = case_file.parent_path() / entry.text();
  std::error_code ignored;
  if (entry.overridden() && !fs::exists(path, ignored) && fs::exists(entry.text(), ignored))
    path = entry.text();
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), ignored);
  path = resolved.empty() ? fs::absolute(path) : resolved;
  entry.name_input_file(path);
  return path;
}

FieldInput read_field(const Entry& entry, const Variables& allowed, const fs::path& case_file) {
  if (!entry.is_map()) return {entry.key(), entry.expression(allowed)};
  return {entry.key(), read_dataset_reference(entry.section(dataset_keys()), case_file)};
}

}  // namespace halocline
