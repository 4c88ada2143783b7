#include "core/errors.hpp"
#include "kernels/cuda/checks/cublas.hpp"
#include "kernels/cuda/checks/launches.hpp"

namespace halocline::cuda {
namespace {

class CudaCheckKernels final : public CheckKernels {
 public:
  explicit CudaCheckKernels(const Queue& queue) : queue_(queue) {}

  void poison(void* device, std::size_t bytes) override {
    check(cudaMemsetAsync(device, 0xFF, bytes, queue_.stream.get()), "poisoning an output");
  }

  PitchedMemory allocate_rows(std::size_t row_bytes, Index rows) override {
    void* address = nullptr;
    std::size_t pitch = 0;
    check(cudaMallocPitch(&address, &pitch, row_bytes, rows), "allocating a matrix on the GPU");
    PitchedMemory matrix{adopt_device_memory(address), pitch};
    poison(address, pitch * rows);
    return matrix;
  }

  void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                 std::size_t row_bytes, Index rows) override {
    check(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, cudaMemcpyDefault,
                            queue_.stream.get()),
          "copying a matrix");
  }

  void add(const VectorSum& job, VectorMapping mapping) override { launch_sum(queue_, job, mapping); }

  std::optional<std::string> why_no_library() override {
    try {
      library();
      return {};
    } catch (const Error& error) {
      return error.what();
    }
  }

  void multiply(const Product<float>& job, MatmulVariant variant) override { multiply_as(job, variant); }
  void multiply(const Product<double>& job, MatmulVariant variant) override { multiply_as(job, variant); }

  void measure(const Distances<std::int32_t>& job) override { launch_distances(queue_, job); }
  void measure(const Distances<float>& job) override { launch_distances(queue_, job); }

  void convert(const Greyscale& job) override { launch_greyscale(queue_, job); }
  void blur(const Blur& job) override { launch_blur(queue_, job); }

 private:
  const Cublas& library() { return library_ ? *library_ : library_.emplace(queue_.stream.get()); }

  template <class Real>
  void multiply_as(const Product<Real>& job, MatmulVariant variant) {
    if (variant == MatmulVariant::library) return library().multiply(job);
    launch_product(queue_, job, variant);
  }

  const Queue& queue_;
  std::optional<Cublas> library_;
};

}  // namespace

}  // namespace halocline::cuda

std::unique_ptr<halocline::CheckKernels> halocline::CheckKernels::for_gpu(const cuda::Queue& queue) {
  return std::make_unique<cuda::CudaCheckKernels>(queue);
}
