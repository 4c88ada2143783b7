#include "solver/same_problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"
#include "io/case_reader.hpp"
#include "io/run_folder.hpp"

namespace halocline {
namespace {

constexpr const char* expression_changed = "the expression, or a constant in it, has changed";

template <class Values>
std::string per_axis(const Values& values, const Grid& grid) {
  return fmt::format("[{}]", fmt::join(values.begin(), values.begin() + grid.dimensions, ", "));
}

std::string describe_flow(const Physics& physics) {
  if (physics.stream_function) return "a stream function";
  return physics.flows() ? "a velocity" : "no flow";
}

/// Numbers print so that they round-trip, so equal texts are equal values.
std::vector<std::pair<std::string, std::string>> defining_values(const Case& setup) {
  const Grid& grid = setup.grid;
  std::string probes;
  for (const Probe& probe : setup.output.probes)
    probes += fmt::format("{}{}: {}", probes.empty() ? "" : ", ", probe.name, per_axis(probe.position, grid));
  return {{"grid.cells", per_axis(grid.cells, grid)},
          {"grid.size", per_axis(grid.size, grid)},
          {"grid.origin", per_axis(grid.origin, grid)},
          {"physics.velocity", describe_flow(setup.physics)},
          {"compute.precision", std::string(name_of(setup.compute.precision))},
          {"time.scheme", std::string(name_of(setup.scheme))},
          {"time.tolerance", setup.controls_error() ? fmt::format("{}", setup.tolerance) : "unused"},
          {"output.probes", "{" + probes + "}"}};
}

[[noreturn]] void refuse(const Case& setup, const std::string& key, const std::string& difference) {
  throw setup.keys.error(
      key,
      fmt::format("cannot resume the run in '{}': {}; restore it, or start anew with --overwrite or --output",
                  setup.output.directory.string(), difference));
}

template <class Value>
void require_same(const Case& setup, const std::string& key, const Value& before, const Value& now) {
  if (before != now) refuse(setup, key, fmt::format("this was {} and is now {}", before, now));
}

/// A file may have moved, as long as it holds the same values.
void require_same_input(const Case& setup, const FieldInput& before, const FieldInput& now,
                        bool same_values) {
  if (before.source.index() != now.source.index()) refuse(setup, now.key, "the kind of field has changed");
  if (before.constant() && now.constant())
    return require_same(setup, now.key, *before.constant(), *now.constant());
  if (now.expression() != nullptr && *now.expression() != *before.expression())
    refuse(setup, now.key, expression_changed);
  if (now.dataset() != nullptr && !same_values)
    refuse(setup, now.key,
           fmt::format("'{}' holds other values than the run started with", now.dataset()->file.string()));
}

void require_same_physics(const Case& setup, const std::string& checksums, const EarlierRun& earlier) {
  const auto inputs = setup.physics.inputs();
  const auto inputs_before = earlier.setup.physics.inputs();
  const std::string& checksums_before = earlier.input_checksums.value_or(checksums);
  for (std::size_t number = 0, offset = 0; number < inputs.size(); ++number) {
    const std::size_t length = inputs[number]->dataset() != nullptr ? checksums.find(' ') + 1 : 0;
    const bool same_values = offset <= checksums_before.size() &&
                             checksums.compare(offset, length, checksums_before, offset, length) == 0;
    require_same_input(setup, *inputs_before[number], *inputs[number], same_values);
    offset += length;
  }
  if (setup.grid.walled != earlier.setup.grid.walled)
    refuse(setup, "boundaries", "other axes have walls now");
  for (std::size_t number = 0; number < setup.physics.walls.size(); ++number) {
    const Wall& wall = setup.physics.walls[number];
    if (wall != earlier.setup.physics.walls[number]) refuse(setup, wall.key(), "the wall has changed");
  }
}

}  // namespace

Case parse_earlier_case(const Case& setup, const std::string& text) {
  return parse_case(text, {.file = RunFolder(setup.output.directory).case_file(), .overrides = {}});
}

std::string format_input_checksums(const Case& setup, const MediumSurvey& survey) {
  std::string text;
  const auto inputs = setup.physics.inputs();
  for (std::size_t number = 0; number < inputs.size(); ++number) {
    if (inputs[number]->dataset() != nullptr) text += format_checksum(survey.checksums[number]) + ' ';
  }
  return text;
}

void require_same_problem(const Case& setup, const MediumSurvey& survey, const RestartState& fresh,
                          const EarlierRun& earlier) {
  const Case& before = earlier.setup;
  const auto old_values = defining_values(before);
  const auto new_values = defining_values(setup);
  for (std::size_t i = 0; i < old_values.size(); ++i)
    require_same(setup, old_values[i].first, old_values[i].second, new_values[i].second);
  require_same_physics(setup, fresh.input_checksums, earlier);
  // The physics is the same, so the survey serves for both.
  if (!setup.controls_error())
    require_same(setup, "time.dt", earlier.dt ? *earlier.dt : choose_step(before, survey), fresh.dt);
  require_same_input(setup, before.initial, setup.initial,
                     earlier.initial_checksum.value_or(fresh.initial_checksum) == fresh.initial_checksum);
  if (setup.exact != before.exact) refuse(setup, "exact", expression_changed);
}

}  // namespace halocline
