#pragma once

#include <deque>

#include "solver/elliptic/separable_level.hpp"

namespace halocline::elliptic {

/// A V cycle for equations that would be separable if some of their faces were not closed. Its levels are
/// grids with apertures, so it costs little more than a separable cycle. But a coarse cell knows nothing of
/// what is closed within it, so the cycle may be slow, or even diverge. Its operations are collective.
class ObstructedCycle {
 public:
  /// The workspace's exchanges must be opened next. The first two arguments must outlive it.
  ObstructedCycle(Workspace& workspace, const GridLevel& finest, const SeparableTerms& open);

  /// As Multigrid::unit.
  double unit() const { return unit_; }

  /// Each conductance of `terms` must be that of the open equations, or zero. A cell without capacity is
  /// outside the domain.
  ///
  /// Returns the cycle if a trial shows that it converges well. It does not if there are several closed
  /// regions.
  std::optional<Cycle> obstruct(const Subdomain& subdomain, const TermsOfCells& terms);

 private:
  struct Level {
    const GridLevel& grid;
    const Axes& axes;
    const DeviceAxes<float>& on_device;
    DeviceArray<Apertures> apertures{};
    Box obstructed{};  ///< It holds all stored cells whose apertures are not full.

    ApertureForm form() const;
  };

  struct Trial {
    std::vector<float> first_error;  ///< Of each stored cell.
    bool has_sink = false;           ///< In this block.
  };

  Trial find_finest_apertures(const TermsOfCells& terms);
  void find_coarser_apertures(std::size_t number);
  void add_visit(Cycle& cycle, std::size_t number) const;
  bool converges(Cycle& cycle, const Subdomain& subdomain, const Trial& trial);

  Workspace& workspace_;
  Axes finest_axes_;
  double unit_;
  DeviceAxes<float> finest_on_device_;
  std::deque<SeparableLevel> coarser_;
  std::vector<Level> levels_;  ///< The finest level, followed by those of `coarser_`.
};

}  // namespace halocline::elliptic
