#pragma once

#include <memory>
#include <variant>

#include "kernels/backend.hpp"
#include "kernels/flow/observations.hpp"
#include "kernels/flow/projection.hpp"

namespace halocline::flow {

using Operation = std::variant<Momentum, Divergence, Projection<false>, Projection<true>, PressureUpdate,
                               Survey, Centring, Rescaling, Carrying>;
using Measurement = std::variant<VolumeSum, Squares>;

/// The precision and the dimensions of a flow.
struct Variant {
  Precision precision = Precision::float64;
  int dimensions = 2;

  /// Calls `function(the Form without walls, the Form with them)`.
  template <class Function>
  decltype(auto) with_forms(const Function& function) const {
    return with_real_type(precision, [&]<class Real>(Real) {
      if (dimensions == 2) return function(Form<Real, 2, false>(), Form<Real, 2, true>());
      return function(Form<Real, 3, false>(), Form<Real, 3, true>());
    });
  }
};

/// The kernels of an incompressible flow.
class FlowKernels {
 public:
  static std::unique_ptr<FlowKernels> for_cpu(cpu::InstructionSet instructions);
  static std::unique_ptr<FlowKernels> for_gpu(const cuda::Queue& queue);
  virtual ~FlowKernels() = default;

  virtual void run(const Variant& variant, const Operation& operation) = 0;

  /// Waits for the maxima that operations have noted since the last call.
  virtual Maxima take_maxima() = 0;

  /// Adds the samples of all cells to an empty tally.
  virtual Tally measure(const Variant& variant, const Measurement& measurement, const Tally& empty) = 0;
};

}  // namespace halocline::flow
