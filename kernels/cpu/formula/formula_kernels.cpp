#include "kernels/formula/formula_kernels.hpp"

#include <omp.h>

#include <deque>

#include "core/tiling.hpp"
#include "kernels/cpu/formula/row_machine.hpp"

namespace halocline::cpu {
namespace {

/// Rows along x are much the quickest, unless they are shorter than this.
constexpr Index least_row = 12;

class InterpretedKernel final : public formula::Kernel {
 public:
  InterpretedKernel(formula::Program program, InstructionSet instructions)
      : program_(std::move(program)), instructions_(instructions) {}

  std::vector<double> run(const formula::Call& call) override {
    constexpr Index least_work_for_threads = 1 << 16;
    const std::vector<double> uniforms = program_.evaluate_uniforms(call.stages.front());
    Index cells = 0;
    for (const Box& region : call.regions) cells += region.volume();
    const int threads = cells * (program_.cost() + 1) < least_work_for_threads ? 1 : omp_get_max_threads();
    while (std::ssize(machines_) < threads) machines_.emplace_back(program_, instructions_);

    std::vector<double> maxima(program_.maximum_count(), -math::infinity());
#pragma omp parallel num_threads(threads) if (threads > 1)
    {
      RowMachine& machine = machines_[omp_get_thread_num()];
      machine.begin_call({call.layout(), call.arrays, uniforms});
      for (const Box& region : call.regions) share_out(machine, region, call.stored);
#pragma omp critical(formula_maxima)
      std::ranges::transform(maxima, machine.maxima(), maxima.begin(), std::ranges::max);
    }
    return maxima;
  }

 private:
  /// All threads of a team call this.
  static void share_out(RowMachine& machine, const Box& region, const Box& stored) {
    const int axis = loop_axis(region, least_row);
    Index3 counts = region.extents();
    counts[axis] = divide_up(counts[axis], RowMachine::most_cells);
#pragma omp for schedule(static)
    for (Index number = 0; number < product(counts); ++number) {
      Index3 cell{number % counts[0], number / counts[0] % counts[1], number / counts[0] / counts[1]};
      cell[axis] *= RowMachine::most_cells;
      formula::Offset start{};
      for (int along = 0; along < axis_count; ++along)
        start[along] = static_cast<int>(region.lower[along] + cell[along] - stored.lower[along]);
      machine.run(
          start, axis,
          static_cast<int>(std::min<Index>(region.extent(axis) - cell[axis], RowMachine::most_cells)));
    }
  }

  formula::Program program_;
  InstructionSet instructions_;
  std::deque<RowMachine> machines_;  ///< One for each thread.
};

class CpuFormulaKernels final : public formula::FormulaKernels {
 public:
  explicit CpuFormulaKernels(InstructionSet instructions) : instructions_(instructions) {}

  std::unique_ptr<formula::Kernel> prepare(const formula::Program& program,
                                           formula::Translation /*translation*/) override {
    return std::make_unique<InterpretedKernel>(program, instructions_);
  }

 private:
  InstructionSet instructions_;
};

}  // namespace
}  // namespace halocline::cpu

std::unique_ptr<halocline::formula::FormulaKernels> halocline::formula::FormulaKernels::for_cpu(
    cpu::InstructionSet instructions) {
  return std::make_unique<cpu::CpuFormulaKernels>(instructions);
}
