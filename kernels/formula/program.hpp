#pragma once

#include <span>
#include <vector>

#include "kernels/formula/value.hpp"

namespace halocline::formula {

/// What a program does with a value in each cell. It makes all its loads before it stores anything there.
struct Output {
  enum class Kind { store, scatter, maximum };

  static Output stored(const Value& value, const Array& target) { return {Kind::store, value, target}; }

  /// Stores the next value of a part of the state, which the program loads from `source`. Such a program can
  /// take several stages in one pass.
  static Output continuing(const Array& source, const Value& value, const Array& target) {
    return {.kind = Kind::store, .value = value, .target = target, .source = source};
  }

  /// Stores it at a place in the array's memory, as `gather` reads it.
  static Output scattered(const Value& value, const Array& target, const Value& place) {
    return {.kind = Kind::scatter, .value = value, .target = target, .place = place};
  }

  /// Finds its greatest value over all cells. NaN counts as infinite.
  static Output maximised(const Value& value) { return {.kind = Kind::maximum, .value = value}; }

  Kind kind;
  Value value;
  Array target{};
  Value place{};
  std::optional<Array> source{};
};

/// The nodes that some outputs need, in an order in which they can be evaluated. Equal nodes stand once.
///
/// The first registers are the uniforms, which are the same in all cells. The host evaluates those.
class Program {
 public:
  /// An Output, by registers and by places in `arrays`.
  struct Result {
    Output::Kind kind;
    int value;
    int target;
    int place;
    std::optional<int> source;
  };

  struct Uniform {
    Instruction instruction;
    Value value;
    bool is_read_by_cells = false;
  };

  explicit Program(const std::vector<Output>& outputs);

  const std::vector<Uniform>& uniforms() const { return uniforms_; }
  const std::vector<Instruction>& instructions() const { return instructions_; }
  const std::vector<Result>& results() const { return results_; }
  int register_count() const { return register_count_; }

  /// Those that the cells read or write, in the order of their first use.
  const std::vector<Array>& arrays() const { return arrays_; }
  const std::vector<std::shared_ptr<const Piecewise>>& tables() const { return tables_; }

  /// The value of each uniform.
  std::vector<double> evaluate_uniforms(std::span<const double> inputs) const;

  /// The registers of those uniforms that the cells read, and that change in this way.
  std::vector<int> uniforms_that_change(Change change) const;

  int maximum_count() const;

  /// How far it reads from a cell along any axis: in one of its arrays, or in any.
  int reach(std::optional<int> array = {}) const;

  /// In additions for each cell.
  int cost() const;

 private:
  class Scheduler;

  void allocate_registers();

  std::vector<Uniform> uniforms_;
  std::vector<Instruction> instructions_;
  std::vector<Result> results_;
  std::vector<Array> arrays_;
  std::vector<std::shared_ptr<const Piecewise>> tables_;
  int register_count_ = 0;
};

/// The name of a function in namespace math.
std::string_view name_of(Operation function);

/// The registers that an instruction reads.
int argument_count(Operation operation);

}  // namespace halocline::formula
