#pragma once

#include <deque>

#include "solver/equations/field_arrays.hpp"

namespace halocline {

/// Speeds up an iteration x <- x + f(x). It takes the combination of the last few steps whose f is least
/// (Anderson, 1965). On a linear problem that is as good as GMRES. Its sums are exact, and it is collective.
class AndersonMixing {
 public:
  static constexpr std::size_t depth = 5;
  static constexpr int arrays_per_field = 2 * (depth + 1);

  AndersonMixing(EquationSystem& system, FieldAlgebra& algebra);

  /// Forgets the earlier steps. `weights` make the fields' values comparable.
  void restart(std::vector<double> weights);

  /// Replaces x by the next iterate.
  void step(const FieldArrays& x, const FieldArrays& f);

  /// The least ratio so far of the change of f to that of x. The error is about f over this.
  double least_response() const { return least_response_; }

 private:
  /// Of f and of x + f: their values at the latest step, or their changes from one step to the next.
  struct Record {
    FieldArrays correction;
    FieldArrays target;
    std::deque<double>
        products{};  ///< Of its correction with that of each newer change, and with its own first.
    double product_with_latest = 0;
  };

  double product(const FieldArrays& first, const FieldArrays& second);
  void add_change(const FieldArrays& x, const FieldArrays& f);
  std::optional<std::array<double, depth>> shares() const;

  EquationSystem& system_;
  FieldAlgebra& algebra_;
  ArraysOperand first_;
  ArraysOperand second_;
  Kernel multiply_;
  std::vector<double> weights_;
  std::vector<Record> spare_;
  std::optional<Record> latest_;
  std::deque<Record> changes_;  ///< The oldest first.
  double least_response_ = 1;
};

}  // namespace halocline
