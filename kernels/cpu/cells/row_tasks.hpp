// Threaded loops over the rows of a box, for operations that are written for one cell.
#pragma once

#include "kernels/cells/cell_layout.hpp"
#include "kernels/cells/tally.hpp"
#include "kernels/cpu/fields/host_loops.hpp"
#include "kernels/cpu/instruction_set.hpp"

namespace halocline::cpu {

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

/// Calls `visit(x)` for each x below `count`, in a loop that vectorises. If a cell may be visited twice, the
/// last vector overlaps the one before, which is much quicker than taking the remainder one by one.
template <class Visit>
[[gnu::always_inline]] inline void visit_in_vectors(int count, bool may_repeat, const Visit& visit) {
  constexpr int widest_vector = 16;
  int end = may_repeat && count > widest_vector ? count - count % widest_vector : count;
  for (int first = 0;; first = count - widest_vector, end = count) {
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (int x = first; x < end; ++x) visit(x);
    if (end >= count) return;
  }
}

template <class Loop>
struct TaskRunner {
  Loop loop;

  [[gnu::always_inline]] void run(const RowTasks& tasks, Index task) { tasks.visit(task, loop); }
};

/// Gives each thread a copy of `loop`, and calls its `row(first cell, length)`, which must be always_inline.
/// Then calls `finish(that copy)`, for one thread at a time.
template <class Loop, class Finish>
void for_each_row(InstructionSet instructions, const Cells& cells, const Loop& loop, const Finish& finish) {
  const RowTasks tasks(cells);
  if (cells.volume() < least_threaded_cells) {
    TaskRunner<Loop> own{loop};
    for (Index task = 0; task < tasks.count(); ++task) run_with(instructions, own, tasks, task);
    return finish(own.loop);
  }
#pragma omp parallel
  {
    TaskRunner<Loop> own{loop};
#pragma omp for schedule(static) nowait
    for (Index task = 0; task < tasks.count(); ++task) run_with(instructions, own, tasks, task);
#pragma omp critical
    finish(own.loop);
  }
}

template <class Loop>
void for_each_row(InstructionSet instructions, const Cells& cells, const Loop& loop) {
  for_each_row(instructions, cells, loop, [](const Loop& /*done*/) {});
}

}  // namespace halocline::cpu
