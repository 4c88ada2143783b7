#include "io/case/case_reader.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "io/case/definitions.hpp"
#include "io/case/field_reader.hpp"
#include "io/case/grid_reader.hpp"
#include "io/case/physics_reader.hpp"
#include "io/case/settings_reader.hpp"
#include "io/case/yaml_reader.hpp"
#include "io/output/run_folder.hpp"

namespace halocline {
namespace {

void read_scheme(const Entry& section, Case& setup) {
  const Entry scheme = section["scheme"];
  using enum SchemeChoice;
  setup.scheme = setup.physics.flows() ? rk3 : euler;
  if (scheme.chosen())
    setup.scheme = scheme.choice<SchemeChoice>({{"euler", euler}, {"rk3", rk3}, {"rkl2", rkl2}});
  if (setup.physics.flows() && setup.scheme != rk3)
    scheme.fail(fmt::format("{} is unstable with a flow; use rk3", lower_case(scheme.text())));
  // A tolerance is accepted even without error control, so that --set can switch the scheme or the step.
  if (section["tolerance"].given()) setup.tolerance = section["tolerance"].positive_number();
  if (setup.tolerance < 1e-15) section["tolerance"].fail("no precision can meet a tolerance below 1e-15");
  if (section["until_steady"].given()) setup.until_steady = section["until_steady"].positive_number();
}

void read_time(const Entry& entry, Case& setup) {
  const Entry& section = entry.section({"end", "steps", "dt", "scheme", "tolerance", "until_steady"});
  setup.end = read_end(section);
  if (section["dt"].chosen()) setup.dt = section["dt"].positive_number();
  read_scheme(section, setup);
}

}  // namespace

Case parse_case(const std::string& text, const CaseRequest& request) {
  Setting tree = parse_yaml(text, request.file.string());
  if (tree.kind == Setting::Kind::empty) tree = {};
  for (const std::string& assignment : request.overrides) apply_override(tree, assignment);

  EntryContext context{
      .keys = KeyLocations(request.file.string()), .constants = {}, .uses_stand_ins = request.uses_stand_ins};
  const Entry root(&tree, "", context);
  root.section({"constants", "tables", "grid", "physics", "materials", "contacts", "boundaries", "initial",
                "exact", "time", "output", "checkpoint", "compute"});
  Definitions definitions(root, context, request.file);

  Case setup;
  setup.file = request.file;
  setup.grid = read_grid(root["grid"], request.file);
  setup.physics = read_physics(root, setup.grid, request.file);
  setup.initial = read_field(root["initial"], field_variables(setup.grid, true), request.file);
  if (root["exact"].given()) setup.exact = root["exact"].expression(field_variables(setup.grid, true));
  read_time(root["time"], setup);
  setup.output = read_output(root["output"], setup.grid, request.file);
  if (request.output) setup.output.directory = *request.output;
  setup.checkpoint = read_checkpoint(root["checkpoint"]);
  setup.compute = read_compute(root["compute"], setup.grid.dimensions);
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
