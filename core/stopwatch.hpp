#pragma once

#include <chrono>

namespace halocline {

/// Wall-clock time since construction.
class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Source::now() - start_).count(); }

 private:
  using Source = std::chrono::steady_clock;
  Source::time_point start_ = Source::now();
};

}  // namespace halocline
