#include "kernels/cuda/async_copier.hpp"
#include "kernels/cuda/fields/field_kernels.hpp"
#include "kernels/gpu.hpp"

namespace halocline::cuda {
namespace {

class CudaBackend final : public Backend {
 public:
  Target target() const override { return &queue_; }

  Memory allocate(std::size_t bytes, MemoryKind kind) override {
    Memory memory = cuda::allocate(std::max<std::size_t>(bytes, 1), kind);
    if (kind == MemoryKind::device) {
      check(cudaMemsetAsync(memory.get(), 0xFF, bytes, queue_.stream.get()), "filling new memory");
    }
    return memory;
  }

  void copy_bytes(void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue_.stream.get()), "copying memory");
  }

  std::unique_ptr<AsyncCopier> make_async_copier(std::size_t messages) override {
    return cuda::make_async_copier(queue_.stream.get(), messages);
  }

  FieldKernels& fields() override { return *fields_; }
  void wait() override { queue_.wait(); }

 private:
  Queue queue_;
  std::unique_ptr<FieldKernels> fields_ = make_field_kernels(queue_);
};

}  // namespace
}  // namespace halocline::cuda

std::unique_ptr<halocline::Backend> halocline::make_gpu_backend() {
  return std::make_unique<cuda::CudaBackend>();
}
