#pragma once

#include "solver/flow/flow_solver.hpp"

namespace halocline {

/// Repeats one step of the Taylor-Green vortex, with as many cycles as a well-resolved flow takes.
class FlowTrial final : public Trial {
 public:
  /// Collective. The subdomain must be periodic. `scalar` stands for a carried field, and may be null.
  FlowTrial(Subdomain& subdomain, const ComputeSettings& settings, std::unique_ptr<Trial> scalar);

  int stages_per_round() const override { return stages_per_flow_step; }
  int halo_layers() const override { return setup_.grid.dimensions; }
  double exchanges_per_round() const override;
  HaloReport halo_report() const override { return solver_.halo_report(); }
  void rehearse(const RoundParts& parts, Index rounds) override;

 private:
  Case setup_;
  FlowSolver solver_;
  std::unique_ptr<Trial> scalar_;
};

}  // namespace halocline
