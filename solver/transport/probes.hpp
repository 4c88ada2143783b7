#pragma once

#include <vector>

#include "kernels/fields/cell_reader.hpp"
#include "solver/fields/subdomain.hpp"
#include "solver/transport/walls.hpp"

namespace halocline {

/// Reads a field at a case's probes. Each interpolates between the cell centres around it, its corners.
/// Beyond a wall those are the wall's ghosts, so a probe on a wall reads the wall's own value.
///
/// All that depends on the probes' positions alone is worked out once. A reading then takes one gather from
/// the device and one reduction, however many probes there are.
class ProbeReader {
 public:
  /// `walls` must outlive the reader.
  ProbeReader(const Subdomain& subdomain, const std::vector<Probe>& probes, const Medium& medium,
              Walls& walls);

  /// Collective. The value at each probe.
  std::vector<double> read(const FieldView& u, double time);

 private:
  /// A corner whose value this rank supplies.
  struct OwnCorner {
    std::size_t slot;  ///< Its place among the corners of all probes.
    Index3 position;
    Index3 cell;  ///< The cell inside the grid from which its value comes.
  };

  std::vector<OwnCorner> find_own_corners(const std::vector<Probe>& probes) const;
  CellReader make_cell_reader() const;
  void cross_walls(std::vector<double>& corners, double time) const;

  const Subdomain& subdomain_;
  Walls& walls_;
  std::size_t probe_count_;
  std::vector<double> weights_;  ///< Of each interpolation between two values, in the order of their use.
  std::vector<OwnCorner> own_corners_;
  std::vector<OwnCorner> own_ghosts_;  ///< The own corners that lie beyond a wall.
  CellReader cells_;
};

}  // namespace halocline
