// What the tests of the halo routes need in order to meet, on one machine, what a cluster would bring.
#pragma once

#include <chrono>
#include <cstdlib>
#include <random>
#include <string>
#include <thread>

#include "kernels/backend.hpp"

namespace halocline::test {

/// While it lives, the ranks seem to be on nodes of this many.
class PretendedNodes {
 public:
  explicit PretendedNodes(int ranks_per_node) { setenv(variable, std::to_string(ranks_per_node).c_str(), 1); }
  ~PretendedNodes() { unsetenv(variable); }
  PretendedNodes(const PretendedNodes&) = delete;
  PretendedNodes& operator=(const PretendedNodes&) = delete;

 private:
  static constexpr const char* variable = "HALOCLINE_RANKS_PER_NODE";
};

/// A base for back ends that change one thing about another.
class ForwardingBackend : public Backend {
 public:
  explicit ForwardingBackend(Backend& inner) : inner_(inner) {}

  Target target() const override { return inner_.target(); }
  Memory allocate(std::size_t bytes, MemoryKind kind) override { return inner_.allocate(bytes, kind); }
  Memory pin(std::byte* address, std::size_t bytes) override { return inner_.pin(address, bytes); }
  void copy_bytes(void* to, const void* from, std::size_t bytes) override {
    inner_.copy_bytes(to, from, bytes);
  }
  std::unique_ptr<AsyncCopier> make_async_copier() override { return inner_.make_async_copier(); }
  FieldKernels& fields() override { return inner_.fields(); }
  void wait() override { inner_.wait(); }

 private:
  Backend& inner_;
};

/// Now and then holds back the host, or one lane of the device, just before it reads or writes a message.
class HesitantCopier final : public AsyncCopier {
 public:
  HesitantCopier(Backend& backend, unsigned seed)
      : inner_(backend.make_async_copier()),
        random_(seed),
        device_ballast_(backend.allocate(backend.is_gpu() ? ballast_bytes : 0, MemoryKind::device)),
        host_ballast_(backend.allocate(backend.is_gpu() ? ballast_bytes : 0, MemoryKind::staging)) {}

  bool is_asynchronous() const override { return inner_->is_asynchronous(); }
  std::unique_ptr<Marker> make_marker() override { return inner_->make_marker(); }
  void begin_waiting() override { inner_->begin_waiting(); }
  double seconds_waited() override { return inner_->seconds_waited(); }

  void copy(Lane lane, void* to, const void* from, std::size_t bytes) override {
    hesitate(lane, 40);
    inner_->copy(lane, to, from, bytes);
  }

  /// Unpacking comes next.
  void end_waiting() override {
    inner_->end_waiting();
    hesitate(Lane::queue, 4);
  }

 private:
  static constexpr std::size_t ballast_bytes = std::size_t{16} << 20;

  void hesitate(Lane lane, unsigned one_time_in) {
    if (random_() % one_time_in != 0) return;
    if (is_asynchronous() && random_() % 4 != 0) {
      inner_->copy(lane, device_ballast_.get(), host_ballast_.get(), ballast_bytes);
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(random_() % 1000));
    }
  }

  std::unique_ptr<AsyncCopier> inner_;
  std::mt19937 random_;
  Memory device_ballast_;
  Memory host_ballast_;
};

class HesitantBackend final : public ForwardingBackend {
 public:
  HesitantBackend(Backend& inner, unsigned seed) : ForwardingBackend(inner), inner_(inner), seeds_(seed) {}

  std::unique_ptr<AsyncCopier> make_async_copier() override {
    return std::make_unique<HesitantCopier>(inner_, seeds_());
  }

 private:
  Backend& inner_;
  std::mt19937 seeds_;
};

}  // namespace halocline::test
