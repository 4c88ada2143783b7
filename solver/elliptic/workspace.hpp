#pragma once

#include "kernels/elliptic/elliptic_kernels.hpp"
#include "mpi/halo/box_exchanges.hpp"
#include "solver/elliptic/device_array.hpp"

namespace halocline::elliptic {

/// What all parts of one solver work with.
struct Workspace {
  Workspace(Backend& own_backend, const Communicator& own_communicator)
      : backend(own_backend),
        communicator(own_communicator),
        kernels(make_kernels<EllipticKernels>(backend)),
        exchanges(backend, communicator) {}

  template <class Value>
  DeviceArray<Value> zeros(const CellLayout& layout) const {
    DeviceArray<Value> array(backend, layout.size());
    kernels->run(Clearing<Value>{{layout, {}, layout.extents}, array.data()});
    return array;
  }

  /// Collective. Takes a measurement, and takes it again if the guessed bounds of its sums prove wrong.
  Tally measure(const Measurement& measurement, double first_bound, double second_bound = 0) const {
    const Tally tally = measure_once(measurement, first_bound, second_bound);
    if (!tally.is_finite() || (tally.first.is_accurate() && tally.second.is_accurate())) return tally;
    return measure_once(measurement, tally.first.greatest(), tally.second.greatest());
  }

  /// Collective. It is NaN or infinite if a value is. The result is up to a millionth too small.
  double greatest_magnitude(const Cells& cells, const double* field) const {
    return measure_once(Magnitudes{cells, field}, 0, 0).watched.value();
  }

  Tally measure_once(const Measurement& measurement, double first_bound, double second_bound) const {
    return communicator.merge(
        kernels->measure(measurement, {GuessedSum(first_bound), GuessedSum(second_bound)}));
  }

  Backend& backend;
  const Communicator& communicator;
  std::unique_ptr<EllipticKernels> kernels;
  BoxExchanges exchanges;
};

template <class Value>
constexpr Precision precision_of = std::is_same_v<Value, double> ? Precision::float64 : Precision::float32;

/// The work of one cycle, listed once and then run many times.
class Cycle {
 public:
  explicit Cycle(EllipticKernels& kernels) : kernels_(&kernels) {}

  void add(const CycleStep& step) { unprepared_.push_back(step); }

  void add_exchange(std::function<void()> exchange) {
    prepare();
    actions_.push_back(std::move(exchange));
  }

  void run() {
    prepare();
    for (const std::function<void()>& action : actions_) action();
  }

 private:
  void prepare() {
    if (!unprepared_.empty()) actions_.push_back(kernels_->prepare(unprepared_));
    unprepared_.clear();
  }

  EllipticKernels* kernels_;
  std::vector<CycleStep> unprepared_;
  std::vector<std::function<void()>> actions_;
};

}  // namespace halocline::elliptic
