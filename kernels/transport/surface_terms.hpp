// What the surfaces of voids add to the coefficients of the cells beside them.
//
// A surface lets `inflow - conductance u` into its cell, which is a source and a decay. So the stencil
// kernels need to know nothing of surfaces.
#pragma once

#include "kernels/fields/field_view.hpp"
#include "kernels/transport/stage.hpp"
#include "kernels/transport/wall_closure.hpp"

namespace halocline {

/// One grid line from a cell to a surface. Its conductance has the units of coefficient::conductance.
struct SurfaceLine {
  const void* closure = nullptr;  ///< In the first slot of its wall table.
  Index slot_stride = 0;
  double conductance = 0;
};

struct SurfaceCell {
  Index3 cell{};
  Index first_line = 0;
  Index end_line = 0;
  double most_conductance = 0;  ///< That of walls at fixed values on the faces that its lines cross.

  // Its coefficients without the surfaces.
  double inverse_capacity = 0;
  double source = 0;
  double decay = 0;
};

/// A surface may pass as close to a centre as it likes, and then conducts without limit. Such a cell's whole
/// rate of change is multiplied by this, which keeps the step and changes no steady state.
HALOCLINE_HOST_DEVICE double slowing_factor(double conductance, double most_conductance) {
  return conductance > most_conductance ? most_conductance / conductance : 1;
}

/// Implicit solves slow no cell. But if a cell's surfaces conduct this many times better than walls would,
/// they pin it to their value, and their conductance would magnify the least error of u in the measured
/// inflow. So it is measured as if the cell were slowed, with this multiple of the walls' conductance as the
/// limit.
inline constexpr double pinning_ratio = 32;

/// Sets the coefficients of some cells. Its arrays are in the back end's memory.
struct SurfaceUpdate {
  const SurfaceCell* cells = nullptr;
  Index count = 0;
  const SurfaceLine* lines = nullptr;
  FieldView inverse_capacity{};
  FieldView source{};
  FieldView decay{};
  Stage stage{};             ///< For the time of the closures.
  bool has_surfaces = true;  ///< If not, the cells get their own coefficients back.

  template <class Real>
  HALOCLINE_HOST_DEVICE void apply(Index number) const {
    const SurfaceCell& own = cells[number];
    double conductance = 0;
    double inflow = 0;
    for (Index index = own.first_line; has_surfaces && index < own.end_line; ++index) {
      const SurfaceLine& line = lines[index];
      const WallClosure<double> closure =
          static_cast<const WallClosure<Real>*>(line.closure)[stage.wall_slot * line.slot_stride]
              .template in<double>()
              .after(stage.wall_offset);
      conductance += line.conductance * closure.weight;
      inflow += line.conductance * closure.jump(0);
    }
    const double factor = slowing_factor(conductance, own.most_conductance);
    *inverse_capacity.at<Real>(own.cell) = static_cast<Real>(factor * own.inverse_capacity);
    *source.at<Real>(own.cell) = static_cast<Real>(factor * (own.source + own.inverse_capacity * inflow));
    *decay.at<Real>(own.cell) = static_cast<Real>(factor * (own.decay + own.inverse_capacity * conductance));
  }
};

}  // namespace halocline
