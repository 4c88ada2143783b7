#pragma once

#include "solver/run/model.hpp"
#include "solver/transport/extras/linear_extras.hpp"
#include "solver/transport/material_summaries.hpp"
#include "solver/transport/probes.hpp"
#include "solver/transport/scalar_plan.hpp"

namespace halocline {

/// What the transport model and the steady model share: the medium, the walls, and the outputs of u.
class ScalarModel : public Model {
 public:
  void attach_extras(const ExtraFields& extras) final;
  HostField materials_in(const Box& cells) const final;
  std::vector<double> along_lines(const std::string& name, const Clock& now) final;

 protected:
  /// Collective. The walls cover the cells of `stored`.
  ScalarModel(const ScalarPlan& plan, Subdomain& subdomain, const Box& stored);

  /// Sets `u` to the case's initial values.
  void fill_initial(const FieldView& u);

  const Case& setup_;
  Subdomain& subdomain_;
  Medium medium_;
  Walls walls_;
  ProbeReader probes_;
  MaterialSummaries summaries_;
  std::optional<LinearExtras> extras_;

 private:
  ProbeReader lines_;
};

}  // namespace halocline
