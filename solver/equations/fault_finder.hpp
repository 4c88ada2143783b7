#pragma once

#include "solver/equations/equation_stepper.hpp"

namespace halocline {

/// Finds out why a state or a step is not finite. Its programs are prepared only then.
class FaultFinder {
 public:
  FaultFinder(Subdomain& subdomain, const EquationPrograms& programs, EquationStepper& stepper)
      : subdomain_(subdomain), programs_(programs), stepper_(stepper) {}

  /// Collective. If the case's data are invalid for a stage from this state, throws a SharedError with the
  /// key, the place and the time. The state must be finite.
  void require_valid_data(const State& state, const StageInputs& inputs);

 private:
  /// The first in the order of the checks, and then of the cells.
  struct Fault {
    static constexpr Index none = std::numeric_limits<Index>::max();

    Index check = none;
    Index3 reversed_cell{};  ///< With z first.

    void merge(const Fault& other) {
      if (std::tie(other.check, other.reversed_cell) < std::tie(check, reversed_cell)) *this = other;
    }

    void note(double number, const Index3& cell) {
      if (number > 0) merge({static_cast<Index>(number) - 1, {cell[2], cell[1], cell[0]}});
    }
  };

  Fault find_in_cells(const std::vector<DataCheck>& checks, const Box& cells, const StageInputs& inputs);
  Fault find_on_surface(const std::vector<DataCheck>& checks, int field, std::size_t surface,
                        const StageInputs& inputs);
  void report(const Fault& own, const std::vector<DataCheck>& checks, const State& state, double time);

  Subdomain& subdomain_;
  const EquationPrograms& programs_;
  EquationStepper& stepper_;
};

}  // namespace halocline
