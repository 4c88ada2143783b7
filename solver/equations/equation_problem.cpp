#include "solver/equations/equation_problem.hpp"

#include "core/text.hpp"
#include "solver/equations/equation_plan.hpp"
#include "solver/equations/field_meter.hpp"
#include "solver/equations/schemes/explicit_steps.hpp"
#include "solver/equations/schemes/implicit_method.hpp"
#include "solver/equations/schemes/rkl2_method.hpp"
#include "solver/equations/settling_test.hpp"
#include "solver/transport/scalar_problem.hpp"

namespace halocline {

EquationProblem::EquationProblem(Case setup) : setup_(std::move(setup)), programs_(setup_) {}

std::string EquationProblem::name_of_part(const StatePart& part) const {
  return setup_.fields[part.field].name + (part.kind == StatePart::Kind::enthalpy ? "_enthalpy" : "");
}

RoundSize EquationProblem::round_of(int depth) const {
  if (!programs_.is_explicit()) return {};
  const int fused_steps = std::max(setup_.scheme == SchemeChoice::rk3 ? depth / 3 : depth, 1);
  const auto window = static_cast<int>(ExplicitFieldSteps::longest_window);
  return {.steps = has_short_steps() ? (setup_.dt ? depth : window) : 1,
          .fused_steps = fused_steps,
          .description = count_of(depth, programs_.has_increments() ? "stage" : "step")};
}

std::vector<FieldDescription> EquationProblem::fields() const {
  std::vector<FieldDescription> all;
  for (const bool is_origin : {false, true}) {
    for (const StatePart& part : programs_.parts()) {
      if (part.kind == StatePart::Kind::increment || (is_origin && programs_.is_explicit())) continue;
      all.push_back(
          {.name = is_origin ? name_of_origin(part) : name_of_part(part),
           .role = part.kind == StatePart::Kind::value && !is_origin ? FieldRole::state : FieldRole::restart,
           .has_voids = setup_.fields[part.field].physics.has_voids()});
    }
  }
  return all;
}

std::vector<std::string> EquationProblem::history_columns() const {
  std::vector<std::string> columns;
  for (int field = 0; field < programs_.equations().count(); ++field)
    std::ranges::copy(columns_of_field(programs_.equations(), field), std::back_inserter(columns));
  return columns;
}

std::vector<std::string> EquationProblem::keys_of_files() const {
  std::vector<std::string> keys;
  for (const Scalar& field : setup_.fields) {
    for (const std::string& key : keys_of_files_in(setup_.with_only(field))) {
      if (std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
  }
  return keys;
}

std::optional<Index> EquationProblem::step_renewal_period() const {
  if (setup_.dt || !has_time()) return {};
  return has_short_steps() ? ExplicitFieldSteps::longest_window : 1;
}

LeastBlock EquationProblem::least_block() const {
  return programs_.equations().flows() ? LeastBlock{programs_.radius(), "a block two cells wide for a flow"}
                                       : LeastBlock{};
}

double EquationProblem::device_bytes(const HaloLayout& layout, int rank) const {
  const int depth = deepest_round(layout);
  const Box stored = programs_.stored(layout, rank, depth);
  const auto parts = static_cast<double>(programs_.parts().size());
  int arrays_per_field = setup_.scheme == SchemeChoice::rkl2 ? Rkl2Method::arrays_per_field : 0;
  // The one further array is the rate that SettlingTest keeps.
  if (!programs_.is_explicit()) arrays_per_field = ImplicitMethod::arrays_per_field + 1;
  const double sent =
      HaloExchange::bytes(layout.links(rank, depth * programs_.radius()), setup_.compute.precision);
  const bool is_fused = programs_.can_fuse(layout) && setup_.compute.backend != BackendChoice::cpu;
  return parts * programs_.state_count(depth, is_fused) * Field::bytes(stored, setup_.compute.precision) +
         ArrayStore::bytes(programs_.equations(), stored) +
         static_cast<double>(setup_.fields.size()) * arrays_per_field *
             Field::bytes(stored, Precision::float64) +
         (programs_.is_explicit() ? 0 : LinearisedEquations::memory(setup_, layout, rank).device_bytes) +
         HaloExchange::device_copies(setup_.compute.halo_route) * parts * sent;
}

OptionalMemory EquationProblem::optional_memory(const HaloLayout& layout, int rank) const {
  if (!setup_.until_steady || !programs_.is_explicit()) return {};
  OptionalMemory memory = LinearisedEquations::memory(setup_, layout, rank);
  memory.device_bytes +=
      static_cast<double>(setup_.fields.size()) * SettlingTest::arrays_per_field *
      Field::bytes(programs_.stored(layout, rank, deepest_round(layout)), Precision::float64);
  return memory;
}

RoundSize EquationProblem::round_size(const HaloLayout& layout) const {
  return round_of(deepest_round(layout));
}

std::unique_ptr<Plan> EquationProblem::plan() const { return plan_of_fields(); }

std::unique_ptr<Plan> EquationProblem::plan_in_parallel(const Communicator& communicator,
                                                        const HaloLayout& layout) const {
  return plan_of_fields(communicator, layout);
}

std::unique_ptr<EquationPlan> EquationProblem::plan_of_fields() const {
  std::vector<CaseAnalysis> analyses;
  analyses.reserve(setup_.fields.size());
  for (int field = 0; field < programs_.equations().count(); ++field)
    analyses.push_back(CaseAnalysis::of(programs_.equations().stand_in(field), euler_stability_interval));
  return std::make_unique<EquationPlan>(*this, std::move(analyses));
}

std::unique_ptr<EquationPlan> EquationProblem::plan_of_fields(const Communicator& communicator,
                                                              const HaloLayout& layout) const {
  std::vector<CaseAnalysis> analyses;
  analyses.reserve(setup_.fields.size());
  for (int field = 0; field < programs_.equations().count(); ++field)
    analyses.push_back(CaseAnalysis::of(programs_.equations().stand_in(field), euler_stability_interval,
                                        communicator, layout));
  return communicator.together([&] { return std::make_unique<EquationPlan>(*this, std::move(analyses)); });
}

std::vector<std::string> EquationProblem::weak_scaling_overrides() const {
  if (!setup_.dt && has_time())
    throw setup_.keys.error("time.dt",
                            "a weak study holds the steps, which would follow the solution here; give a dt");
  std::vector<std::string> overrides{"time.until_steady="};
  for (const Scalar& field : setup_.fields)
    overrides.push_back(setup_.names_its_fields ? "fields." + field.name + ".exact=" : "exact=");
  return overrides;
}

int EquationProblem::deepest_round(const HaloLayout& layout) const {
  return programs_.depth(layout, setup_.compute.backend != BackendChoice::cpu);
}

}  // namespace halocline
