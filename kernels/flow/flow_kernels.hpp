#pragma once

#include <memory>
#include <variant>

#include "kernels/backend.hpp"
#include "kernels/flow/buoyancy.hpp"
#include "kernels/flow/curl.hpp"
#include "kernels/flow/loads.hpp"
#include "kernels/flow/measurements.hpp"
#include "kernels/flow/projection.hpp"

namespace halocline::flow {

using Operation = std::variant<Momentum, Divergence<>, Projection<false>, Projection<true>, PressureUpdate,
                               Survey, Centring, Rescaling, Carrying, BuoyantForce, Obstruction, FaceBlend,
                               Divergence<true>, Projection<false, true>, Projection<true, true>, Curl>;
using Measurement = std::variant<VolumeSum, WallFlows, Squares, Contrasts, Loads>;

/// The same operation for other cells.
template <class Task>
Task on_cells(const Cells& cells, Task task) {
  task.cells = cells;
  return task;
}

inline Operation on_cells(const Cells& cells, Operation operation) {
  std::visit([&](auto& task) { task.cells = cells; }, operation);
  return operation;
}

/// The precision and the dimensions of a flow.
struct Variant {
  Precision precision = Precision::float64;
  int dimensions = 2;

  /// Calls `function(the Form without walls, the Form with them)`.
  template <class Function>
  decltype(auto) with_forms(const Function& function) const {
    return precision == Precision::float64 ? with_forms_of<double>(function) : with_forms_of<float>(function);
  }

 private:
  template <class Real, class Function>
  decltype(auto) with_forms_of(const Function& function) const {
    if (dimensions == 2) return function(Form<Real, 2, false>(), Form<Real, 2, true>());
    return function(Form<Real, 3, false>(), Form<Real, 3, true>());
  }
};

/// The kernels of an incompressible flow.
class FlowKernels {
 public:
  static std::unique_ptr<FlowKernels> for_cpu(cpu::InstructionSet instructions);
  static std::unique_ptr<FlowKernels> for_gpu(const cuda::Queue& queue);
  virtual ~FlowKernels() = default;

  virtual void run(const Variant& variant, const Operation& operation) = 0;

  /// Runs a stage and then the divergence of its target, which must not be its start. The divergence has the
  /// stage's cells, less those beyond walls. Any faces above those that the stage leaves out must have their
  /// new values already.
  virtual void run_together(const Variant& variant, const Momentum& momentum,
                            const Divergence<>& divergence) {
    run(variant, momentum);
    run(variant, divergence);
  }

  /// Waits for the maxima that operations have noted since the last call.
  virtual Maxima take_maxima() = 0;

  /// Adds the samples of all cells to an empty tally.
  virtual Tally measure(const Variant& variant, const Measurement& measurement, const Tally& empty) = 0;
};

}  // namespace halocline::flow
