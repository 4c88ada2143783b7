#include "solver/run/same_problem.hpp"

#include <fmt/ranges.h>

namespace halocline {
namespace {

template <class Values>
std::string per_axis(const Values& values, const Grid& grid) {
  return fmt::format("[{}]", fmt::join(values.begin(), values.begin() + grid.dimensions, ", "));
}

/// The keys that must not change on a resume, with their values as text. Numbers are printed so that they
/// read back exactly, so equal texts mean equal values.
std::vector<std::pair<std::string, std::string>> defining_values(const RunSettings& setup) {
  const Grid& grid = setup.grid;
  std::string probes;
  for (const Probe& probe : setup.output.probes)
    probes += fmt::format("{}{}: {}", probes.empty() ? "" : ", ", probe.name, per_axis(probe.position, grid));
  return {{"grid.cells", per_axis(grid.cells, grid)},
          {"grid.geometry", grid.is_radial(0) ? "axisymmetric" : "cartesian"},
          {"grid.size", per_axis(grid.size, grid)},
          {"grid.origin", per_axis(grid.origin, grid)},
          {"compute.precision", std::string(name_of(setup.compute.precision))},
          {"output.probes", "{" + probes + "}"}};
}

/// A resume may add or remove slices and lines. It may not move one, since its files would then mix two
/// places.
void require_same_slices_and_lines(const RunSettings& setup, const OutputSettings& before) {
  const std::string difference = "it has moved, and its files would mix two places unless it gets a new name";
  for (const Slice& slice : setup.output.slices) {
    const auto earlier = std::ranges::find(before.slices, slice.name, &Slice::name);
    if (earlier != before.slices.end() && !earlier->lies_in_plane_of(slice))
      refuse_to_resume(setup, slice.key(), difference);
  }
  for (const SampledLine& line : setup.output.lines) {
    const auto earlier = std::ranges::find(before.lines, line.name, &SampledLine::name);
    if (earlier != before.lines.end() &&
        (earlier->from != line.from || earlier->to != line.to || earlier->count != line.count))
      refuse_to_resume(setup, line.key(), difference);
  }
}

}  // namespace

void refuse_to_resume(const RunSettings& setup, const std::string& key, const std::string& difference) {
  throw setup.keys.error(
      key,
      fmt::format("cannot resume the run in '{}': {}; restore it, or start anew with --overwrite or --output",
                  setup.output.directory.string(), difference));
}

void require_same_settings(const RunSettings& setup, const RunSettings& before) {
  for (const auto& [name, checksum] : setup.table_checksums) {
    const auto earlier = before.table_checksums.find(name);
    if (earlier != before.table_checksums.end() && earlier->second != checksum)
      refuse_to_resume(setup, "tables." + name, "the table holds other rows than the run started with");
  }
  const auto old_values = defining_values(before);
  const auto new_values = defining_values(setup);
  for (std::size_t i = 0; i < old_values.size(); ++i)
    require_same(setup, old_values[i].first, old_values[i].second, new_values[i].second);
  for (int axis = 0; axis < axis_count; ++axis) {
    const auto checksum = [&](const Grid& grid) {
      return grid.is_stretched(axis) ? std::optional(grid.stretching[axis]->checksum) : std::nullopt;
    };
    if (checksum(setup.grid) != checksum(before.grid))
      refuse_to_resume(setup, fmt::format("grid.edges.{}", axis_names[axis]), "the edges have changed");
  }
  if (setup.grid.walled != before.grid.walled)
    refuse_to_resume(setup, "boundaries", "other axes have walls now");
  require_same_slices_and_lines(setup, before.output);
}

}  // namespace halocline
