#include "kernels/flow/flow_kernels.hpp"

#include <utility>

#include "kernels/cpu/cells/row_tasks.hpp"

namespace halocline::flow {
namespace {

/// Whether an operation never reads what it writes.
template <class Task>
bool may_repeat(const Task& task) {
  if constexpr (std::is_same_v<Task, Momentum>) return task.target[0].data != task.inputs.start[0].data;
  return std::is_same_v<Task, Divergence<>> || std::is_same_v<Task, Divergence<true>> ||
         std::is_same_v<Task, Carrying> || Task::traits.notes_maxima;
}

/// Takes the cells of a row that touch no wall in a loop that vectorises, and the others one by one.
template <class Task, class Clear, class AtWalls>
struct FlowLoop {
  const Task& given;
  cpu::InstructionSet instructions;
  Maxima maxima{};

  [[gnu::always_inline]] void row(const Coordinates& cell, int length) {
    const StaggeredGrid& grid = given.grid;
    const int end = cell[0] + length;
    // The ends of the stored row have other steps to their neighbours.
    int first_plain = std::max(cell[0], 1);
    int end_plain = std::min(end, given.cells.layout.extents[0] - 1);
    if constexpr (Task::traits.knows_walls) {
      end_plain = std::min(end_plain, grid.end_clear[0]);
      if (!grid.is_clear(1, cell[1]) || !grid.is_clear(2, cell[2])) end_plain = first_plain;
    }
    if (end_plain <= first_plain) first_plain = end_plain = end;
    take_singly(cell, cell[0], first_plain);
    take_plain({first_plain, cell[1], cell[2]}, end_plain - first_plain);
    take_singly(cell, end_plain, end);
  }

  [[gnu::always_inline]] void take_plain(const Coordinates& cell, int length) {
    // The compiler knows that no store in the loop changes these local copies, which lets it vectorise.
    const Task task = given;
    Maxima seen;
    const Site first = task.cells.layout.site(cell);
    cpu::visit_in_vectors(length, may_repeat(task), [&](int x) HALOCLINE_INLINE_LAMBDA {
      task.template apply<Clear>(cpu::further(first, x), seen);
    });
    maxima.merge(seen);
  }

  struct Singles {
    FlowLoop& loop;

    [[gnu::always_inline]] void run(Coordinates cell, int end) const {
      using Chosen = std::conditional_t<Task::traits.knows_walls, AtWalls, Clear>;
      for (; cell[0] < end; ++cell[0])
        loop.given.template apply<Chosen>(loop.given.cells.layout.site(cell), loop.maxima);
    }
  };

  [[gnu::noinline]] void take_singly(const Coordinates& row, int first, int end) {
    Singles singles{*this};
    if (first < end) cpu::run_with_fma(instructions, singles, Coordinates{first, row[1], row[2]}, end);
  }
};

template <class Measured, class AtWalls>
struct SampleLoop {
  const Measured& measured;
  Tally tally;

  [[gnu::always_inline]] void row(Coordinates cell, int length) {
    Tally::Part part;
    for (const int end = cell[0] + length; cell[0] < end; ++cell[0])
      tally.add_to(part, measured.template sample<AtWalls>(measured.cells.layout.site(cell)));
    tally.add(part);
  }
};

class CpuFlowKernels final : public FlowKernels {
 public:
  explicit CpuFlowKernels(cpu::InstructionSet instructions) : instructions_(instructions) {}

  void run(const Variant& variant, const Operation& operation) override {
    std::visit([&](const auto& task) { run_on_threads(variant, task); }, operation);
  }

  Maxima take_maxima() override { return std::exchange(maxima_, {}); }

  Tally measure(const Variant& variant, const Measurement& measurement, const Tally& empty) override {
    return std::visit([&](const auto& one) { return measure_on_threads(variant, one, empty); }, measurement);
  }

 private:
  template <class Task>
  void run_on_threads(const Variant& variant, const Task& task) {
    variant.with_forms([&]<class Clear, class AtWalls>(Clear, AtWalls) {
      cpu::for_each_row(instructions_, task.cells, FlowLoop<Task, Clear, AtWalls>{task, instructions_},
                        [&](const auto& loop) { maxima_.merge(loop.maxima); });
    });
  }

  template <class Measured>
  Tally measure_on_threads(const Variant& variant, const Measured& measured, const Tally& empty) const {
    Tally total = empty;
    variant.with_forms([&]<class Clear, class AtWalls>(Clear, AtWalls) {
      cpu::for_each_row(instructions_, measured.cells, SampleLoop<Measured, AtWalls>{measured, empty},
                        [&](const auto& loop) { total.merge(loop.tally); });
    });
    return total;
  }

  cpu::InstructionSet instructions_;
  Maxima maxima_;
};

}  // namespace

std::unique_ptr<FlowKernels> FlowKernels::for_cpu(cpu::InstructionSet instructions) {
  return std::make_unique<CpuFlowKernels>(instructions);
}

}  // namespace halocline::flow
