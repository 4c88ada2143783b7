#include "solver/transport/same_physics.hpp"

#include "solver/run/same_problem.hpp"

namespace halocline {
namespace {

constexpr const char* expression_changed = "the expression, or a constant in it, has changed";

std::string describe_flow(const Physics& physics) {
  if (physics.stream_function) return "a stream function";
  return physics.flows() ? "a velocity" : "no flow";
}

void require_same_input(const Case& setup, const FieldInput& before, const FieldInput& now,
                        bool same_checksum) {
  if (before.is_from_file() != now.is_from_file())
    refuse_to_resume(setup, now.key, "the kind of field has changed");
  if (before.constant() && now.constant())
    return require_same(setup, now.key, *before.constant(), *now.constant());
  if (!now.is_from_file() && *now.expression() != *before.expression())
    refuse_to_resume(setup, now.key, expression_changed);
  if (now.is_from_file() && !same_checksum)
    refuse_to_resume(
        setup, now.key,
        fmt::format("'{}' holds other values than the run started with", now.dataset()->file.string()));
}

}  // namespace

void require_same_physics(const Case& setup, const InputChecksums& inputs, const Case& before,
                          const InputChecksums& inputs_before) {
  require_same(setup, "physics.velocity", describe_flow(before.physics), describe_flow(setup.physics));
  const auto fields = setup.physics.inputs();
  const auto fields_before = before.physics.inputs();
  for (std::size_t number = 0, file = 0; number < fields.size(); ++number) {
    const bool same_checksum = file < std::min(inputs.files.size(), inputs_before.files.size()) &&
                               inputs.files[file] == inputs_before.files[file];
    require_same_input(setup, *fields_before[number], *fields[number], same_checksum);
    if (fields[number]->is_from_file()) ++file;
  }
  for (std::size_t number = 0; number < setup.physics.walls.size(); ++number) {
    const Wall& wall = setup.physics.walls[number];
    if (wall != before.physics.walls.at(number)) refuse_to_resume(setup, wall.key(), "the wall has changed");
  }
  require_same_input(setup, before.initial, setup.initial, inputs.initial == inputs_before.initial);
  if (setup.exact != before.exact) refuse_to_resume(setup, "exact", expression_changed);
}

}  // namespace halocline
