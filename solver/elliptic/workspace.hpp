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
