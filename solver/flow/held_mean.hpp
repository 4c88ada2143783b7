#pragma once

#include "core/small_system.hpp"
#include "solver/flow/projector.hpp"

namespace halocline {

/// Projects a velocity, and gives it the means that the case holds by a uniform impulse. Its operations are
/// collective.
class HeldMean {
 public:
  using Means = std::array<std::optional<double>, axis_count>;

  struct Result {
    flow::Maxima maxima;  ///< As Projector::project gives them.
    std::array<double, axis_count> impulse;
  };

  /// Throws a SharedError if bodies leave no way along a held axis. All arguments but the last must outlive
  /// it.
  HeldMean(const Case& setup, FlowSpace& space, Projector& projector, const flow::WallTables& walls);

  /// As Projector::project. `speed` is a guess at the velocity's greatest value. Among bodies the impulse has
  /// a potential too, which changes the pressure as `of_impulse` says.
  Result project(Velocity& velocity, Velocity& spare, Projector::Task task, const Means& means,
                 std::optional<double> speed,
                 const std::optional<Projector::PressureChange>& of_impulse = {});

  /// How much a velocity lacks of the means.
  std::array<double, axis_count> shortfall_of(const Velocity& velocity, const Means& means,
                                              std::optional<double> speed);

 private:
  void add_impulse(const Velocity& velocity, const std::array<double, axis_count>& impulse);
  void find_response(int axis, const Means& means, const flow::WallTables& walls);

  FlowSpace& space_;
  Projector& projector_;
  /// The means that a unit impulse along each axis leaves, once it has been taken around the bodies.
  SmallMatrix<axis_count> responses_{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
};

}  // namespace halocline
