#include "kernels/cuda/async_copier.hpp"

#include <utility>
#include <vector>

namespace halocline::cuda {
namespace {

class CudaCopier final : public AsyncCopier {
 public:
  CudaCopier(cudaStream_t queue, std::size_t messages) : queue_(queue) {
    for (std::size_t i = 0; i < messages; ++i) arrivals_.push_back(make_event());
  }

  bool is_asynchronous() const override { return true; }

  void await_queue() override { order_after(downloads_.get(), queue_, ordering_); }

  void start_download(std::size_t message, void* staging, const void* device, std::size_t bytes) override {
    check(cudaMemcpyAsync(staging, device, bytes, cudaMemcpyDeviceToHost, downloads_.get()),
          "downloading a halo");
    record(arrivals_[message], downloads_.get());
  }

  void skip_download(std::size_t message) override { record(arrivals_[message], downloads_.get()); }

  bool downloaded(std::size_t message) override {
    const cudaError_t status = cudaEventQuery(arrivals_[message].get());
    if (status == cudaErrorNotReady) return false;
    check(status, "waiting for a halo");
    return true;
  }

  void start_upload(void* device, const void* staging, std::size_t bytes) override {
    check(cudaMemcpyAsync(device, staging, bytes, cudaMemcpyHostToDevice, uploads_.get()),
          "uploading a halo");
  }

  void begin_waiting() override {
    // Two pairs of timing events alternate. The pair that is reused here was recorded two exchanges ago and
    // has completed, so reading its time does not block.
    std::swap(latest_, older_);
    collect(latest_);
    record(latest_.begin, queue_);
  }

  void end_waiting() override {
    order_after(queue_, uploads_.get(), ordering_);
    record(latest_.end, queue_);
    latest_.uncounted = true;
  }

  double seconds_waited() override {
    collect(older_);
    collect(latest_);
    return seconds_waited_;
  }

 private:
  struct Wait {
    Event begin = make_event(cudaEventDefault);
    Event end = make_event(cudaEventDefault);
    bool uncounted = false;
  };

  void collect(Wait& wait) {
    if (!std::exchange(wait.uncounted, false)) return;
    float milliseconds = 0;
    check(cudaEventSynchronize(wait.end.get()), "waiting for a halo");
    check(cudaEventElapsedTime(&milliseconds, wait.begin.get(), wait.end.get()), "timing a halo");
    seconds_waited_ += 1e-3 * static_cast<double>(milliseconds);
  }

  cudaStream_t queue_;
  Stream downloads_ = make_stream();
  Stream uploads_ = make_stream();
  Event ordering_ = make_event();
  std::vector<Event> arrivals_;
  Wait latest_;
  Wait older_;
  double seconds_waited_ = 0;
};

}  // namespace

std::unique_ptr<AsyncCopier> make_async_copier(cudaStream_t queue, std::size_t messages) {
  return std::make_unique<CudaCopier>(queue, messages);
}

}  // namespace halocline::cuda
