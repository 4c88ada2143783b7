// Finds what an expression describes but a grid cannot see.
#pragma once

#include <optional>

#include "physics/lattice.hpp"

namespace halocline {

/// What kind of quantity an expression is, which decides what counts as a feature of it.
enum class Quantity {
  value,     ///< Such as a temperature. Differences count, relative to its range.
  property,  ///< Such as a conductivity. Ratios count.
  density,   ///< Such as a source. It is a value whose integral counts too.
};

/// When to look at an expression of t. A feature counts relative to all that it does up to the end.
struct Moment {
  double time = 0;
  double end = 0;
};

struct UnseenFeature {
  enum class Kind {
    missed,        ///< It lies between the samples.
    magnified,     ///< A sample hits it, and so stands for a whole cell of it.
    wrong_amount,  ///< The samples see it, but their sum is far from its integral.
  };

  Kind kind = Kind::missed;
  Position position{};
  double ratio = 1;  ///< For a wrong amount: that on the grid, over the true one.
};

/// Looks for a feature that is thinner than a cell, and is not just the tip of something that the grid
/// resolves.
///
/// Bounds on the expression lead the search to its jumps and peaks, however small. The work is limited, so
/// where those cross very many cells, only an even spread of them is examined. `effort` is the
/// share of the usual work to spend.
std::optional<UnseenFeature> find_unseen_feature(const Expression& expression, Quantity quantity,
                                                 const Lattice& lattice, const Moment& moment = {},
                                                 double effort = 1);

}  // namespace halocline
