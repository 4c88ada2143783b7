#pragma once

#include "solver/transport/conduction.hpp"
#include "solver/transport/stepper.hpp"
#include "solver/transport/surfaces.hpp"

namespace halocline {

/// The names of a case's balance columns. A case with c = 1 and no walls, materials, source or decay has
/// none.
std::vector<std::string> balance_columns(const Case& setup);

/// Collective. What enters through one side of the domain in a unit of time.
double wall_inflow_total(Subdomain& subdomain, Walls& walls, const Wall& wall, const FieldView& u,
                         double time);

/// Collective. The columns of the walls and the voids.
std::vector<double> boundary_columns(Subdomain& subdomain, const Medium& medium, Walls& walls,
                                     const FieldView& u, double time, const SurfaceInflows& through_surfaces);

/// Measures the stored amount, and the rates at which the source, decay, each wall and each void add to it.
class Balance {
 public:
  struct Parts {
    Subdomain& subdomain;
    const Medium& medium;
    const Coefficients& coefficients;
    Walls& walls;
    WallTables& wall_tables;
    Surfaces& surfaces;
    Stepper& stepper;
    Conduction* implicit_conduction;  ///< Null if the scheme is explicit.
  };

  explicit Balance(const Parts& parts) : parts_(parts), setup_(parts.medium.setup()) {}

  /// Collective. A value for each column. This and the next overwrite `scratch`.
  std::vector<double> measure(const FieldView& u, const FieldView& scratch, double time) const;
  SurfaceInflows surface_inflows(const FieldView& u, const FieldView& scratch, double time) const;

 private:
  std::vector<double> volume_terms(const FieldView& u, const FieldView& scratch) const;
  double weighted_integral(const FieldView& field, const FieldView& scratch) const;

  Parts parts_;
  const Case& setup_;
};

}  // namespace halocline
