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

  Memory pin(std::byte* address, std::size_t bytes) override {
    check(cudaHostRegister(address, bytes, cudaHostRegisterDefault), "pinning shared memory");
    return {address,
            [](std::byte* pinned) { check_release(cudaHostUnregister(pinned), "unpinning memory"); }};
  }

  void copy_bytes(void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue_.stream.get()), "copying memory");
  }

  std::unique_ptr<AsyncCopier> make_async_copier() override {
    return cuda::make_async_copier(queue_.stream.get());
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
