#pragma once

#include "kernels/device_array.hpp"
#include "kernels/elliptic/elliptic_kernels.hpp"
#include "mpi/halo/box_exchanges.hpp"

namespace halocline::elliptic {

/// What all parts of one solver work with.
struct Workspace {
  Workspace(Backend& own_backend, const Communicator& own_communicator)
      : backend(own_backend),
        communicator(own_communicator),
        kernels(make_kernels<EllipticKernels>(backend)),
        exchanges(backend, communicator) {}

  /// The padding of the rows is zero too, since a kernel may read that with the cells beside it.
  template <class Value>
  DeviceArray<Value> zeros(const CellLayout& layout) const {
    DeviceArray<Value> array(backend, layout.size());
    kernels->run(Clearing<Value>{
        {layout, {}, {static_cast<int>(layout.pitch), layout.extents[1], layout.extents[2]}}, array.data()});
    return array;
  }

  /// Collective. The bounds are guesses at the greatest terms of the sums.
  Tally measure(const Measurement& measurement, double first_bound, double second_bound = 0) const {
    return Tally::of(
        [&](const Tally& empty) { return communicator.merge(kernels->measure(measurement, empty)); },
        first_bound, second_bound);
  }

  /// Collective. It is NaN or infinite if a value is. The result is up to a millionth too small.
  double greatest_magnitude(const Cells& cells, const double* field) const {
    return measure(Magnitudes{cells, field}, 0).watched.value();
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
    actions_.push_back({std::move(exchange), true});
  }

  /// For timing, a caller can skip the kernels or the exchanges. The result is then invalid.
  void run(bool computes = true, bool exchanges = true) {
    prepare();
    for (const auto& [action, is_exchange] : actions_) {
      if (is_exchange ? exchanges : computes) action();
    }
  }

 private:
  struct Action {
    std::function<void()> work;
    bool is_exchange;
  };

  void prepare() {
    if (!unprepared_.empty()) actions_.push_back({kernels_->prepare(unprepared_), false});
    unprepared_.clear();
  }

  EllipticKernels* kernels_;
  std::vector<CycleStep> unprepared_;
  std::vector<Action> actions_;
};

}  // namespace halocline::elliptic
