#pragma once

#include "solver/fields/field_pool.hpp"
#include "solver/transport/coefficients.hpp"
#include "solver/transport/walls.hpp"

namespace halocline {

/// The names of a case's balance columns. A case with c = 1 and no walls, source or decay has none.
std::vector<std::string> balance_columns(const Case& setup);

/// Measures the stored amount, and the rates at which the source, decay and each wall add to it.
class Balance {
 public:
  Balance(const Case& setup, Subdomain& subdomain, const Medium& medium, const Coefficients& coefficients,
          Walls& walls)
      : setup_(setup), subdomain_(subdomain), medium_(medium), coefficients_(coefficients), walls_(walls) {}

  /// Collective. A value for each column. Overwrites `scratch`.
  std::vector<double> measure(const FieldView& u, const FieldView& scratch, double time) const;

 private:
  double weighted_integral(const FieldView& field, const FieldView& scratch) const;
  std::vector<double> face_flows(const FieldView& u, const WallPatch& patch,
                                 const WallPatch::Closures& closures) const;
  double wall_flow(const FieldView& u, const Wall& wall, double time) const;

  const Case& setup_;
  Subdomain& subdomain_;
  const Medium& medium_;
  const Coefficients& coefficients_;
  Walls& walls_;
};

}  // namespace halocline
