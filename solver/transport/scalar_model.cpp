#include "solver/transport/scalar_model.hpp"

#include "physics/initial_field.hpp"
#include "solver/transport/extras/material_numbers.hpp"

namespace halocline {

ScalarModel::ScalarModel(const ScalarPlan& plan, Subdomain& subdomain, const Box& stored)
    : setup_(plan.setup()),
      subdomain_(subdomain),
      medium_(subdomain.communicator().together([&] { return Medium(plan.materials(), plan.diversion()); })),
      walls_(subdomain, medium_, stored),
      probes_(ProbeReader::on_all_ranks(subdomain, setup_.output.probes, medium_, walls_)),
      summaries_(subdomain, plan.materials()),
      lines_(ProbeReader::on_all_ranks(subdomain, setup_.output.line_points(), medium_, walls_)) {}

void ScalarModel::attach_extras(const ExtraFields& extras) {
  extras_.emplace(subdomain_, medium_, walls_, extras);
}

HostField ScalarModel::materials_in(const Box& cells) const {
  return material_numbers_in(&medium_.shapes(), cells);
}

std::vector<double> ScalarModel::along_lines(const std::string& name, const Clock& now) {
  return lines_.read(field(name), now.time);
}

void ScalarModel::fill_initial(const FieldView& u) {
  const InitialField initial = subdomain_.communicator().together([&] { return InitialField(medium_); });
  subdomain_.fill(u, [&](const FieldView& slab) { initial.fill(slab); });
}

}  // namespace halocline
