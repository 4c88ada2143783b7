#include "kernels/cuda/async_copier.hpp"

#include <deque>
#include <utility>

namespace halocline::cuda {
namespace {

bool has_happened(const Event& event) {
  const cudaError_t status = cudaEventQuery(event.get());
  if (status == cudaErrorNotReady) return false;
  check(status, "waiting for a halo");
  return true;
}

struct LaneStreams {
  cudaStream_t queue;
  Stream downloads = make_stream();
  Stream uploads = make_stream();

  cudaStream_t operator[](Lane lane) const {
    return lane == Lane::queue ? queue : lane == Lane::downloads ? downloads.get() : uploads.get();
  }
};

class EventMarker final : public Marker {
 public:
  explicit EventMarker(const LaneStreams& streams) : streams_(streams) {}

  void set(Lane lane) override { record(event_, streams_[lane]); }
  void hold_back(Lane lane) override {
    check(cudaStreamWaitEvent(streams_[lane], event_.get(), 0), "ordering two streams");
  }
  bool is_reached() override { return has_happened(event_); }

 private:
  const LaneStreams& streams_;
  Event event_ = make_event();
};

class CudaCopier final : public AsyncCopier {
 public:
  explicit CudaCopier(cudaStream_t queue) : streams_{queue} {}

  bool is_asynchronous() const override { return true; }

  void copy(Lane lane, void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, streams_[lane]), "copying a halo");
  }

  std::unique_ptr<Marker> make_marker() override { return std::make_unique<EventMarker>(streams_); }

  /// The host runs ahead of the device. The oldest wait's events are reused only once they have happened, so
  /// that reading their times never blocks.
  void begin_waiting() override {
    if (!waits_.empty() && has_happened(waits_.front().end)) {
      waits_.push_back(take_oldest_wait());
    } else {
      waits_.emplace_back();
    }
    record(waits_.back().begin, streams_.queue);
  }

  void end_waiting() override { record(waits_.back().end, streams_.queue); }

  double seconds_waited() override {
    while (!waits_.empty()) take_oldest_wait();
    return seconds_waited_;
  }

 private:
  struct Wait {
    Event begin = make_event(cudaEventDefault);
    Event end = make_event(cudaEventDefault);
  };

  /// Removes it, and adds its time to the total.
  Wait take_oldest_wait() {
    Wait wait = std::move(waits_.front());
    waits_.pop_front();
    float milliseconds = 0;
    check(cudaEventSynchronize(wait.end.get()), "waiting for a halo");
    check(cudaEventElapsedTime(&milliseconds, wait.begin.get(), wait.end.get()), "timing a halo");
    seconds_waited_ += 1e-3 * static_cast<double>(milliseconds);
    return wait;
  }

  LaneStreams streams_;
  std::deque<Wait> waits_;  ///< Those that are not yet in the total, oldest first.
  double seconds_waited_ = 0;
};

}  // namespace

std::unique_ptr<AsyncCopier> make_async_copier(cudaStream_t queue) {
  return std::make_unique<CudaCopier>(queue);
}

}  // namespace halocline::cuda
