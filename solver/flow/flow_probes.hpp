#pragma once

#include "core/case.hpp"
#include "kernels/fields/cell_reader.hpp"
#include "solver/fields/subdomain.hpp"

namespace halocline {

/// Reads one of a flow's fields at a case's probes, by linear interpolation between its own places. Beyond
/// the last centre, a component goes to the wall's velocity, and the pressure is extrapolated.
class FlowProbes {
 public:
  /// Without a component, it reads the pressure. The first two arguments must outlive it.
  FlowProbes(const Subdomain& subdomain, const Case& setup, std::optional<int> component);

  /// Collective. The value at each probe.
  std::vector<double> read(const FieldView& field, double time);

 private:
  /// One of the two places along an axis between which a probe lies.
  struct Node {
    Index index = 0;  ///< For a node on a wall, that of the cell inside.
    double weight = 0;
    std::optional<int> wall_side{};
  };

  struct Corner {
    Index3 index{};
    double weight = 1;
    const FlowWall* wall = nullptr;
  };

  std::array<Node, 2> nodes_along(int axis, double position) const;
  std::vector<Corner> list_corners() const;
  std::vector<Index3> own_indices();
  double value_at(const Corner& corner, const Probe& probe, double inside, double time) const;

  const Subdomain& subdomain_;
  const Case& setup_;
  std::optional<int> component_;
  std::vector<Corner> corners_;  ///< The same number for each probe.
  std::vector<std::size_t> own_corners_;
  CellReader reader_;
};

}  // namespace halocline
