#include "kernels/elliptic/elliptic_kernels.hpp"

#include "kernels/cpu/fields/host_loops.hpp"

namespace halocline::elliptic {
namespace {

/// Cuts a box into tasks for threads. A task is a part of a long row, or several short rows.
class RowTasks {
 public:
  explicit RowTasks(const Cells& cells)
      : cells_(cells),
        parts_per_row_(divide_up(cells.counts[0], task_cells)),
        rows_per_task_(std::max(task_cells / std::max(cells.counts[0], 1), 1)) {}

  Index count() const { return divide_up(rows(), rows_per_task_) * parts_per_row_; }

  /// Calls `loop.row(first cell, length)` for each row of a task.
  template <class Loop>
  [[gnu::always_inline]] void visit(Index task, Loop& loop) const {
    const auto start = static_cast<int>(task % parts_per_row_) * task_cells;
    const Index first_row = task / parts_per_row_ * rows_per_task_;
    for (Index row = first_row; row < std::min(first_row + rows_per_task_, rows()); ++row) {
      loop.row({cells_.first[0] + start, cells_.first[1] + static_cast<int>(row % cells_.counts[1]),
                cells_.first[2] + static_cast<int>(row / cells_.counts[1])},
               std::min(task_cells, cells_.counts[0] - start));
    }
  }

 private:
  static constexpr int task_cells = GuessedSum::Part::most_terms;

  Index rows() const { return Index{cells_.counts[1]} * cells_.counts[2]; }

  Cells cells_;
  Index parts_per_row_;
  Index rows_per_task_;
};

/// The site `steps` further along a row, which must be at neither end of the stored row.
[[gnu::always_inline]] inline Site further(const Site& first, int steps) {
  return {{first.cell[0] + steps, first.cell[1], first.cell[2]},
          first.offset + steps,
          {-1, first.down[1], first.down[2]},
          {1, first.up[1], first.up[2]}};
}

template <class Operation>
struct OperationLoop {
  const Operation& given;

  [[gnu::always_inline]] void run(const RowTasks& tasks, Index task) { tasks.visit(task, *this); }

  [[gnu::always_inline]] void row(const Coordinates& cell, int length) const {
    // The compiler knows that no store in the loop changes this local copy, which lets it vectorise.
    const Operation operation = given;
    const CellLayout& layout = operation.cells.layout;
    const Site first = layout.site(cell);
    operation(first);
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (int x = 1; x < length - 1; ++x) operation(further(first, x));
    if (length > 1) operation(layout.site({cell[0] + length - 1, cell[1], cell[2]}));
  }
};

template <class Measured>
struct MeasurementLoop {
  const Measured& measured;
  Tally tally;

  [[gnu::always_inline]] void run(const RowTasks& tasks, Index task) { tasks.visit(task, *this); }

  [[gnu::always_inline]] void row(const Coordinates& cell, int length) {
    const Measured own = measured;
    const Tally scales = tally;
    const CellLayout& layout = own.cells.layout;
    const Site first = layout.site(cell);
    Tally::Part part;
    scales.add_to(part, own(first));
    for (int x = 1; x < length - 1; ++x) scales.add_to(part, own(further(first, x)));
    if (length > 1) scales.add_to(part, own(layout.site({cell[0] + length - 1, cell[1], cell[2]})));
    tally.add(part);
  }
};

class CpuEllipticKernels final : public EllipticKernels {
 public:
  explicit CpuEllipticKernels(cpu::InstructionSet instructions) : instructions_(instructions) {}

  void run(const SingleOperation& operation) override {
    std::visit([&](const auto& one) { run_on_threads(one); }, operation);
  }

  Tally measure(const Measurement& measurement, const Tally& empty) override {
    return std::visit([&](const auto& one) { return measure_on_threads(one, empty); }, measurement);
  }

  std::function<void()> prepare(const std::vector<CycleStep>& steps) override {
    std::vector<CycleOperation> operations;
    for (const CycleStep& step : steps) {
      std::ranges::copy(std::visit([](const auto& one) { return operations_of(one); }, step),
                        std::back_inserter(operations));
    }
    return [this, operations] {
      for (const CycleOperation& operation : operations)
        std::visit([&](const auto& one) { run_on_threads(one); }, operation);
    };
  }

 private:
  template <class Operation>
  void run_on_threads(const Operation& operation) const {
    const RowTasks tasks(operation.cells);
#pragma omp parallel for schedule(static) if (operation.cells.volume() >= cpu::least_threaded_cells)
    for (Index task = 0; task < tasks.count(); ++task) {
      OperationLoop<Operation> loop{operation};
      cpu::run_with(instructions_, loop, tasks, task);
    }
  }

  template <class Measured>
  Tally measure_on_threads(const Measured& measured, const Tally& empty) const {
    const RowTasks tasks(measured.cells);
    Tally total = empty;
#pragma omp parallel if (measured.cells.volume() >= cpu::least_threaded_cells)
    {
      MeasurementLoop<Measured> loop{measured, empty};
#pragma omp for schedule(static) nowait
      for (Index task = 0; task < tasks.count(); ++task) cpu::run_with(instructions_, loop, tasks, task);
#pragma omp critical
      total.merge(loop.tally);
    }
    return total;
  }

  cpu::InstructionSet instructions_;
};

}  // namespace

std::unique_ptr<EllipticKernels> EllipticKernels::for_cpu(cpu::InstructionSet instructions) {
  return std::make_unique<CpuEllipticKernels>(instructions);
}

}  // namespace halocline::elliptic
