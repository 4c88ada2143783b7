#pragma once

#include "physics/materials/material_shapes.hpp"
#include "solver/elliptic/rough_solver.hpp"
#include "solver/flow/flow_space.hpp"

namespace halocline {

/// Takes the divergence out of a velocity, by the gradient of a potential. Its operations are collective. A
/// velocity must have its ghost cells filled, and has them filled afterwards.
class Projector {
 public:
  /// target = source + per_potential potential + per_divergence divergence. They may be the same field.
  struct PressureChange {
    FieldView source;
    FieldView target;
    double per_potential = 0;
    double per_divergence = 0;
  };

  struct Task {
    flow::WallTables walls;
    std::optional<PressureChange> pressure{};
    std::array<double, axis_count> added{};  ///< A uniform velocity, to add on the way. Bodies allow none.
    /// The tolerance refers to this where the fluid is slower. A fluid at rest has no speed but its errors.
    double least_speed = 0;
    bool knows_divergence = false;  ///< Whether the velocity is the target of the latest `take_stage`.
  };

  /// `bodies` is null if the case has none. All arguments must outlive it.
  Projector(const Case& setup, const MaterialShapes* bodies, FlowSpace& space);

  static double bytes(const Case& setup, const HaloLayout& layout, int rank);

  /// Runs a stage of the momentum equation, and finds the divergence of its target on the way.
  void take_stage(const FlowSpace::Work& stage, const Velocity& target);

  /// Removes most of the divergence, without waiting for the device or the other ranks.
  void project_roughly(const Velocity& velocity, const Task& task);

  /// Goes on until the tolerance is met, or the velocity is not finite. It may swap the two velocities.
  /// Returns the maxima of the result, whose change is that of the first pass.
  flow::Maxima project(Velocity& velocity, Velocity& spare, const Task& task);

  /// The speed to which the tolerance refers.
  double reference_speed(const flow::Maxima& maxima, double least_speed) const;

  /// Gives the pressure a mean of zero in each pocket of fluid that no open end reaches.
  void level_pockets(const FieldView& pressure) { solver_.remove_closed_means(pressure); }

  /// For a timing: `project` takes this many passes, whatever the velocity is.
  void fix_passes(int count) { fixed_passes_ = count; }

  /// The multigrid cycles so far.
  Index cycles() const { return cycles_; }

  double seconds_waited_for_halos() { return solver_.seconds_waited_for_halos(); }

 private:
  template <bool Checks>
  FlowSpace::Work projection_of(const Velocity& source, const Velocity& target, const Task& task) const;
  FlowSpace::Work divergence_of(const Velocity& velocity) const;
  FlowSpace::Transfer transfer_of_load();
  void find_divergence(const Velocity& velocity);
  void solve(const std::optional<PressureChange>& pressure);
  bool is_done(const flow::Maxima& maxima, double least_speed, int passes) const;
  void require_a_way_out(const flow::Maxima& maxima);

  const Case& setup_;
  FlowSpace& space_;
  double tolerance_;
  RoughSolver solver_;
  flow::SolverArrays arrays_;
  std::optional<int> fixed_passes_;
  Index cycles_ = 0;
};

}  // namespace halocline
