#include "io/case/case_reader.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "io/case/definitions.hpp"
#include "io/case/field_reader.hpp"
#include "io/case/flow_reader.hpp"
#include "io/case/grid_reader.hpp"
#include "io/case/named_fields_reader.hpp"
#include "io/case/output_reader.hpp"
#include "io/case/physics_reader.hpp"
#include "io/case/settings_reader.hpp"
#include "io/case/units_reader.hpp"
#include "io/case/yaml_reader.hpp"
#include "io/output/run_folder.hpp"

namespace halocline {
namespace {

void read_scheme(const Entry& section, Case& setup) {
  const Entry scheme = section["scheme"];
  using enum SchemeChoice;
  const bool flows = setup.flow || (setup.fields.empty() ? setup : setup.fields.front()).physics.flows();
  setup.scheme = flows ? rk3 : euler;
  if (scheme.chosen()) setup.scheme = scheme.choice(scheme_names());
  if (flows && setup.scheme == steady)
    scheme.fail("steady takes no flow; use rk3 or implicit, with time.until_steady and an end");
  if (flows && setup.scheme != rk3 && setup.scheme != implicit)
    scheme.fail(fmt::format("{} is unstable with a flow; use rk3", lower_case(scheme.text())));
  if (setup.scheme == steady) setup.tolerance = setup.compute.precision == Precision::float64 ? 1e-8 : 1e-5;
  // A tolerance is accepted even without error control, so that --set can switch the scheme or the step.
  if (section["tolerance"].given()) setup.tolerance = section["tolerance"].positive_number();
  if (setup.tolerance < 1e-15) section["tolerance"].fail("no precision can meet a tolerance below 1e-15");
  if (section["until_steady"].given()) setup.until_steady = section["until_steady"].positive_number();
}

void read_time(const Entry& entry, Case& setup) {
  const Entry& section =
      entry.section({"end", "steps", "dt", "scheme", "tolerance", "until_steady", "courant"});
  if (section["courant"].given() && !setup.flow)
    section["courant"].fail("this sets the step of a computed flow, and the case has none");
  read_scheme(section, setup);
  const bool is_steady = setup.scheme == SchemeChoice::steady;
  if (!is_steady || section["end"].given() || section["steps"].given()) setup.end = read_end(section);
  if (section["dt"].chosen()) setup.dt = section["dt"].positive_number();
}

void warn_of_unused_properties(const Entry& root, const Physics& physics) {
  for (const Material& body : physics.materials) {
    if (body.power || !body.properties.inputs().empty() || (body.surface && !body.surface->is_insulated()))
      root["materials"][body.name].warn(
          "only its shape counts, since the flow carries no field; that would need physics and initial");
  }
}

/// A computed flow carries a field if the case gives physics or initial.
void read_single_field(const Entry& root, Case& setup) {
  const FieldKeys keys{root, setup.file};
  if (!setup.flow) {
    setup.physics = read_physics(keys, setup.grid);
    return;
  }
  setup.has_scalar = root["physics"].given() || root["initial"].given();
  for (const char* key : {"boundaries", "exact"}) {
    if (!setup.has_scalar && root[key].given())
      root[key].fail(fmt::format(
          "this is for a carried field, which needs physics and initial; the flow's own is flow.{}", key));
  }
  if (setup.has_scalar || root["materials"].given() || root["contacts"].given())
    setup.physics = read_physics_in_flow(keys, setup.grid, *setup.flow);
  if (!setup.has_scalar) warn_of_unused_properties(root, setup.physics);
}

/// The shapes and the motions of the materials. One is a void if it is so for all fields.
Physics bodies_of(const std::vector<Scalar>& fields) {
  Physics bodies;
  bodies.is_carried_by_computed_flow = fields.front().physics.is_carried_by_computed_flow;
  for (const Wall& wall : fields.front().physics.walls)
    bodies.walls.push_back({wall.axis, wall.side, {WallPart::insulated()}});
  for (const Material& material : fields.front().physics.materials) {
    const auto is_void = [&](const Scalar& field) {
      return field.physics.materials[bodies.materials.size()].is_void();
    };
    Material body{.name = material.name,
                  .where = material.where,
                  .velocity = material.velocity,
                  .centre = material.centre};
    if (std::ranges::all_of(fields, is_void))
      body.surface = Wall{.parts = {WallPart::insulated()}, .void_name = body.name};
    bodies.materials.push_back(std::move(body));
  }
  return bodies;
}

void read_equations(const Entry& root, Case& setup) {
  if (root["flow"].given()) setup.flow = read_flow(root, setup.grid, setup.compute.precision, setup.file);
  if (root["fields"].given()) {
    read_named_fields(root, setup);
  } else {
    read_single_field(root, setup);
    if (setup.has_scalar && !setup.physics.is_linear()) setup.fields.push_back(setup);
  }
  if (setup.fields.empty()) return;
  setup.has_scalar = false;
  setup.physics = setup.flow ? bodies_of(setup.fields) : Physics();
}

/// Calls `visit(its section, scalar)` for each of the case's scalars.
template <class Visit>
void for_each_scalar(const Entry& root, Case& setup, const Visit& visit) {
  if (setup.fields.empty()) visit(root, setup);
  for (Scalar& field : setup.fields) visit(setup.names_its_fields ? root["fields"][field.name] : root, field);
}

void read_initial_and_exact(const Entry& section, const Case& setup, Scalar& field) {
  const Entry entry = section["initial"];
  const Variables allowed = field_variables(setup.grid, true);
  field.gives_initial = entry.given() || (setup.has_any_scalar() && setup.scheme != SchemeChoice::steady);
  field.initial =
      field.gives_initial ? read_field(entry, allowed, setup.file) : FieldInput{entry.key(), Expression(0.0)};
  if (section["exact"].given()) field.exact = section["exact"].expression(allowed);
}

void require_no_time(const Entry& root, const Entry& section, const Scalar& field) {
  const auto refuse = [&](const std::string& key) {
    root["time"]["scheme"].fail(fmt::format(
        "there is no steady state, since {} depends on t; give it constant data, or use implicit", key));
  };
  for (const Wall* wall : field.physics.boundaries()) {
    if (wall->changes_in_time()) refuse(wall->key());
  }
  for (const FieldInput* input : field.physics.inputs()) {
    if (input->may_change() && input->expression()->inputs().contains(Variable::t)) refuse(input->key);
  }
  if (field.exact && field.exact->inputs().contains(Variable::t)) {
    section["exact"].fail(
        fmt::format("a steady state cannot depend on t; give its limit, or remove it with --set {}=",
                    section["exact"].key()));
  }
}

void check_outputs_against_equations(const Entry& section, const Case& setup) {
  const std::set<Extra>& extras = setup.output.extras;
  if (extras.contains(Extra::vorticity) && !setup.flow)
    section["extra"].fail("vorticity is that of a computed flow, and the case has none");
  if ((extras.contains(Extra::flux) || extras.contains(Extra::conductivity)) && !setup.has_any_scalar())
    section["extra"].fail("flux and conductivity are those of a field, and the flow carries none");
  if (!extras.empty() && !setup.output.snapshots && setup.output.slices.empty() && setup.output.lines.empty())
    section["extra"].warn("these go into snapshots, slices and lines, and the case writes none");
  if (!setup.output.average) return;
  if (setup.scheme == SchemeChoice::steady) {
    section["average"].warn("a steady solve has no time to average over, so it writes no average.h5");
  } else if (setup.ends_before_average()) {
    section["average"].warn("the run ends before the average begins, so it writes no average.h5");
  }
}

/// The keys about time stay valid in a steady case, so that --set can switch the scheme, but they do nothing.
void leave_out_time(const Entry& root, Case& setup) {
  for_each_scalar(root, setup,
                  [&](const Entry& section, const Scalar& field) { require_no_time(root, section, field); });
  setup.end = {.steps = most_steady_iterations};
  setup.output.remove_intervals();
  // A case that marches until steady may have a loose tolerance for the way there, and a tight one for its
  // end.
  setup.tolerance = std::min(setup.tolerance, setup.until_steady.value_or(setup.tolerance));
  setup.dt = setup.until_steady = std::nullopt;
}

}  // namespace

Case parse_case(const std::string& text, const CaseRequest& request) {
  Setting tree = parse_yaml(text, request.file.string());
  if (tree.kind == Setting::Kind::empty) tree = {};
  for (const std::string& assignment : request.overrides) apply_override(tree, assignment);

  EntryContext context{
      .keys = KeyLocations(request.file.string()), .constants = {}, .uses_stand_ins = request.uses_stand_ins};
  const Entry root(&tree, "", context);
  root.section({"constants", "tables", "grid", "flow", "physics", "fields", "materials", "contacts",
                "boundaries", "initial", "exact", "time", "units", "output", "checkpoint", "compute"});
  context.field_names = read_field_names(root);
  Definitions definitions(root, context, request.file);

  Case setup;
  setup.file = request.file;
  setup.grid = read_grid(root["grid"], request.file);
  setup.compute = read_compute(root["compute"], setup.grid.dimensions);
  read_equations(root, setup);
  read_time(root["time"], setup);
  for_each_scalar(root, setup, [&](const Entry& section, Scalar& field) {
    read_initial_and_exact(section, setup, field);
  });
  setup.output = read_output(root["output"], setup.grid, request.file);
  setup.output.units = read_units(root["units"], setup);
  check_outputs_against_equations(root["output"], setup);
  if (request.output) setup.output.directory = *request.output;
  setup.checkpoint = read_checkpoint(root["checkpoint"]);
  if (setup.scheme == SchemeChoice::steady) leave_out_time(root, setup);
  definitions.record_tables();
  setup.table_checksums = definitions.table_checksums();
  setup.text = std::string(written_case_header) + write_yaml(tree);
  // A resume reads this text, which may be longer than the user's own.
  for (const Entry& lists : {root["tables"], root["grid"]["edges"]}) {
    if (lists.given() && setup.text.size() > max_case_bytes)
      lists.fail("the case grows beyond the 1 MiB that it may have; put its long lists in files");
  }
  setup.keys = std::move(context.keys);
  setup.input_files = std::move(context.input_files);
  setup.warnings = std::move(context.warnings);
  return setup;
}

}  // namespace halocline
