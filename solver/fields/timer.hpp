#pragma once

#include "core/stopwatch.hpp"
#include "kernels/backend.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

/// Times work that a group of ranks does together, by repeating it for about a given time.
class Timer {
 public:
  Timer(Backend& backend, const Communicator& communicator, double seconds)
      : backend_(backend), communicator_(communicator), seconds_(seconds) {}

  /// Collective. The seconds that one call of `work` takes on the slowest rank, after a warm-up.
  template <class Work>
  double seconds_per_call(const Work& work) const {
    return seconds_per_repeat([&](Index calls) {
      for (Index call = 0; call < calls; ++call) work();
    });
  }

  /// As above, for work that repeats itself as often as `repeat(count)` says.
  template <class Repeat>
  double seconds_per_repeat(const Repeat& repeat) const {
    const auto time = [&](Index calls) {
      backend_.wait();
      communicator_.barrier();
      const Stopwatch stopwatch;
      repeat(calls);
      backend_.wait();
      return communicator_.max(stopwatch.seconds()) / static_cast<double>(calls);
    };
    time(1);
    return time(1 + static_cast<Index>(seconds_ / std::max(time(2), least_seconds)));
  }

 private:
  static constexpr double least_seconds = 1e-6;

  Backend& backend_;
  const Communicator& communicator_;
  double seconds_;
};

}  // namespace halocline
