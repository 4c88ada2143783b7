// The programs that find what passes the walls and the surfaces of voids.
#pragma once

#include "kernels/formula/program.hpp"
#include "physics/equations/equation_set.hpp"

namespace halocline {

/// For the cells next to a side of the domain. It fills each field's WallArrays.
std::vector<formula::Output> wall_outputs(EquationSet& equations, int axis, int side,
                                          Checks checks = nullptr);

/// The lists in which the programs of a field's surfaces leave their results for each of SurfaceFaces::faces.
struct SurfaceLists {
  SurfaceLists(EquationSet& equations, int field);

  // As in WallArrays.
  Array inflow;
  Array conductance;
  Array rise;
  Array share;
  Array most_conductance;  ///< As in SurfaceCell.
};

/// For the faces of one of a field's open surfaces. It fills SurfaceLists.
std::vector<formula::Output> surface_outputs(EquationSet& equations, int field, const Wall& surface,
                                             Checks checks = nullptr);

/// For SurfaceFaces::cells. It adds up those lists into SurfaceArrays.
std::vector<formula::Output> surface_sum_outputs(EquationSet& equations, int field);

}  // namespace halocline
