#pragma once

#include "kernels/fields/field.hpp"
#include "kernels/transport/pass.hpp"
#include "physics/medium.hpp"
#include "solver/fields/subdomain.hpp"
#include "solver/transport/equation.hpp"

namespace halocline {

/// An equation's coefficients on a rank's device. Each is stored only along the axes on which it varies.
class Coefficients {
 public:
  /// Collective. Allocates them for the cells of `stored`, without values.
  Coefficients(const Subdomain& subdomain, const Equation& equation, const Box& stored);

  /// Collective. Ghost cells get their values from the medium too, so coefficients are never exchanged.
  void load(const Medium& medium) const;

  /// For a coefficient that the equation does not use, the view's exists() is false.
  const FieldView& operator[](int index) const { return terms_.coefficients[index]; }

  RightHandSide right_hand_side(const WallViews& walls = {}) const {
    return {terms_.kind, terms_.conductance, terms_.coefficients, walls};
  }

 private:
  Box distinct_cells() const;
  void load_slab(const Medium& medium, const Box& slab, std::byte* staging, std::size_t slab_bytes) const;

  const Subdomain& subdomain_;
  Box stored_;
  std::vector<Field> storage_;
  RightHandSide terms_;
};

}  // namespace halocline
