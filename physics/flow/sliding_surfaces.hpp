#pragma once

#include "physics/flow/flow_boundary.hpp"
#include "physics/flow/surface_piece.hpp"

namespace halocline {

/// The velocities of the bodies whose surfaces slide, in a block and on the host. Its operations are
/// collective, and throw a SharedError for invalid data.
class SlidingSurfaces {
 public:
  struct AtInstant {
    std::vector<double> pulls;  ///< As in flow::SurfaceTables.
    BoundaryExtremes extremes;
  };

  /// The pulls of one face must follow each other in an order that does not depend on the block. The first
  /// two arguments must outlive it.
  SlidingSurfaces(const Case& setup, const Communicator& communicator, std::vector<SurfacePiece::Pull> pulls,
                  std::span<const Passage> passages, std::size_t entry_count);

  bool change() const { return setup_.physics.sliding_changes(); }

  /// Valid until the next call.
  const AtInstant& at(double time);

  /// The pulls, of which those of closed faces are replaced by their rates of change.
  std::vector<double> rates_at(double time, double span);

 private:
  /// The pulls of one body's component.
  struct Group {
    MaterialNumber body;
    int axis;
    std::vector<Point> points;
    std::vector<SurfacePiece::Pull> pulls;
  };

  /// The velocity of one pull, times the area, is a volume that passes from a body to the fluid.
  struct Outlet {
    std::size_t group;
    std::size_t pull;
    double area;
  };

  using Velocities = std::vector<std::vector<double>>;  ///< For each group and pull.

  void find_outlets(const WettedStretches& stretches);
  Velocities velocities_at(double time) const;
  void balance_all(Velocities& velocities) const;
  void balance(std::span<const Outlet> outlets, Velocities& velocities) const;
  std::optional<std::vector<double>> pulls_if_valid(double time);

  const Case& setup_;
  const Communicator& communicator_;
  std::size_t entry_count_;
  std::vector<Group> groups_;
  std::vector<std::vector<Outlet>> outlets_;  ///< Into each wetted stretch.
  std::optional<double> time_;
  AtInstant values_;
};

}  // namespace halocline
