#pragma once

#include <functional>
#include <memory>
#include <variant>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/cells/tally.hpp"
#include "kernels/elliptic/apertures.hpp"
#include "kernels/elliptic/region_operations.hpp"

namespace halocline::elliptic {

using SeparableSmoothing = Smoothing<SeparableForm, CellParents>;
using TabledSmoothing = Smoothing<TabledForm, SlotParents>;

/// The operations of which a cycle consists.
using CycleOperation =
    std::variant<FirstSweep<SeparableForm>, Sweep<SeparableForm>, Residual<SeparableForm>,
                 Prolongation<CellParents>, MeanRestriction, AxisTransform, FirstSweep<TabledForm>,
                 Sweep<TabledForm>, Prolongation<SlotParents>, SlotRestriction, FirstSweep<GraphForm>,
                 Sweep<GraphForm>, Residual<GraphForm>, Prolongation<NodeParents, double>, NodeRestriction,
                 FirstSweep<ApertureForm>, Sweep<ApertureForm>, Residual<ApertureForm>>;

using CycleStep = std::variant<CycleOperation, SeparableSmoothing, TabledSmoothing, ObstructedSmoothing>;

using SingleOperation =
    std::variant<Subtraction<ExactSeparable>, Narrowing<ExactSeparable>, Descent<ExactSeparable>,
                 Summation<ExactSeparable>, RegionAddition<ExactSeparable, OneRegion>,
                 Subtraction<ExactTabled>, Narrowing<ExactTabled>, Descent<ExactTabled>,
                 Summation<ExactTabled>, RegionAddition<ExactTabled, TabledRegions>, Redirection,
                 SparseAddition, SlotRestriction, NodeRestriction, RegionValues, TableShift, GraphShift,
                 NodeCopy, Clearing<float>, Clearing<double>, ApertureRestriction>;

using Measurement = std::variant<Alignment<ExactSeparable>, Energy<ExactSeparable>, Alignment<ExactTabled>,
                                 Energy<ExactTabled>, Magnitudes>;

/// Appends the sweeps from `first` to the last. Their values alternate between two arrays, and start in
/// `values`.
template <class Form, class Value>
void append_sweeps(std::vector<CycleOperation>& operations, const Cells& cells, const Form& form,
                   const SweepWeights& weights, const Value* load, Value* values, Value* other,
                   int first = 0) {
  for (int sweep = first; sweep < sweep_count; ++sweep) {
    operations.emplace_back(Sweep<Form>{cells, form, load, values, other, weights[sweep]});
    std::swap(values, other);
  }
}

/// The plain operations that give the same bits as a smoothing. They visit all the cells that it reads.
template <class Form, class Parents>
std::vector<CycleOperation> operations_of(const Smoothing<Form, Parents>& task) {
  static_assert(sweep_count % 2 == 0, "the last sweep must end in the right array");
  const Cells all{task.cells.layout, {}, task.cells.layout.extents};
  std::vector<CycleOperation> operations;
  if (task.way == Smoothing<Form, Parents>::Way::down) {
    operations.emplace_back(FirstSweep<Form>{all, task.form, task.load, task.result, task.weights[0]});
    append_sweeps(operations, all, task.form, task.weights, task.load, task.result, task.smoothed, 1);
    if constexpr (Form::gives_residual)
      operations.emplace_back(Residual<Form>{all, task.form, task.load, task.smoothed, task.result});
  } else {
    operations.emplace_back(
        Prolongation<Parents>{all, task.parents, task.coarse, task.smoothed, task.result});
    append_sweeps(operations, all, task.form, task.weights, task.load, task.result, task.smoothed);
  }
  return operations;
}

/// Each sweep is taken again in the obstructed cells. If those are many, it is taken only once.
inline std::vector<CycleOperation> operations_of(const ObstructedSmoothing& task) {
  std::vector<CycleOperation> with_apertures = operations_of(task.everywhere());
  if (2 * task.obstructed.volume() > task.open.cells.volume()) return with_apertures;
  std::vector<CycleOperation> operations;
  for (std::size_t number = 0; const CycleOperation& open : operations_of(task.open)) {
    operations.push_back(open);
    CycleOperation& again = with_apertures[number++];
    std::visit([&](auto& one) { one.cells = task.obstructed; }, again);
    // An operation that reads no apertures has the same type in both lists, and is not repeated.
    if (again.index() != open.index()) operations.push_back(again);
  }
  return operations;
}

inline std::vector<CycleOperation> operations_of(const CycleOperation& operation) { return {operation}; }

/// The kernels of multigrid and conjugate gradients.
class EllipticKernels {
 public:
  /// How many steps of its cycles a back end has taken in each way, so that a test can assert what ran.
  struct Use {
    int fused_smoothings = 0;
    int batched_operations = 0;
  };

  static std::unique_ptr<EllipticKernels> for_cpu(cpu::InstructionSet instructions);
  static std::unique_ptr<EllipticKernels> for_gpu(const cuda::Queue& queue);
  virtual ~EllipticKernels() = default;

  virtual void run(const SingleOperation& operation) = 0;

  /// Adds the samples of all cells to an empty tally.
  virtual Tally measure(const Measurement& measurement, const Tally& empty) = 0;

  /// Returns a function that queues the steps in order, each time it is called. This object must outlive it.
  virtual std::function<void()> prepare(const std::vector<CycleStep>& steps) = 0;

  const Use& use() const { return use_; }

 protected:
  Use& note_use() { return use_; }

 private:
  Use use_;
};

}  // namespace halocline::elliptic
