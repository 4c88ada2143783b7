#include "solver/same_problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/case_reader.hpp"
#include "io/run_folder.hpp"
#include "solver/plan.hpp"

namespace halocline {
namespace {

template <class Values>
std::string per_axis(const Values& values, const Grid& grid) {
  return fmt::format("[{}]", fmt::join(values.begin(), values.begin() + grid.dimensions, ", "));
}

/// Numbers print so that they round-trip, so equal texts are equal values.
std::vector<std::pair<std::string, std::string>> defining_values(const Case& setup, double dt) {
  const Grid& grid = setup.grid;
  return {{"grid.cells", per_axis(grid.cells, grid)},
          {"grid.size", per_axis(grid.size, grid)},
          {"grid.origin", per_axis(grid.origin, grid)},
          {"physics.diffusivity", fmt::format("{}", setup.diffusivity)},
          {"compute.precision", std::string(name_of(setup.compute.precision))},
          {"time.dt", fmt::format("{}", dt)}};
}

[[noreturn]] void refuse(const Case& setup, const std::string& key, const std::string& difference) {
  throw setup.keys.error(
      key,
      fmt::format("cannot resume the run in '{}': {}; restore it, or start anew with --overwrite or --output",
                  setup.output.directory.string(), difference));
}

void require_same_initial(const Case& setup, const Case& before, std::uint64_t checksum,
                          const EarlierRun& earlier) {
  if (setup.initial.index() != before.initial.index())
    refuse(setup, "initial", "the kind of initial field has changed");
  if (const auto* expression = std::get_if<Expression>(&setup.initial)) {
    if (*expression != std::get<Expression>(before.initial))
      refuse(setup, "initial", "the expression, or a constant in it, has changed");
  } else if (earlier.initial_checksum && *earlier.initial_checksum != checksum) {
    refuse(setup, "initial",
           fmt::format("'{}' holds other values than the run started from",
                       std::get<DatasetReference>(setup.initial).file.string()));
  }
}

}  // namespace

void require_same_problem(const Case& setup, std::uint64_t initial_checksum, const EarlierRun& earlier) {
  const Case before =
      parse_case(earlier.case_text, {.file = RunFolder(setup.output.directory).case_file(), .overrides = {}});
  const auto old_values = defining_values(before, earlier.dt ? *earlier.dt : choose_step(before));
  const auto new_values = defining_values(setup, choose_step(setup));
  for (std::size_t i = 0; i < old_values.size(); ++i) {
    const auto& [key, old_value] = old_values[i];
    if (old_value != new_values[i].second)
      refuse(setup, key, fmt::format("this was {} and is now {}", old_value, new_values[i].second));
  }
  require_same_initial(setup, before, initial_checksum, earlier);
  if (setup.exact != before.exact) refuse(setup, "exact", "the expression, or a constant in it, has changed");
}

}  // namespace halocline
