#pragma once

#include <memory>
#include <variant>

#include "kernels/async_copier.hpp"
#include "kernels/cpu/instruction_set.hpp"
#include "kernels/fields/field_kernels.hpp"
#include "kernels/memory.hpp"

namespace halocline {

namespace cuda {
struct Queue;
}

/// A device with its memory and its queue of work. Whatever is queued takes effect in order, and a call that
/// returns nothing may return before its work is done.
class Backend {
 public:
  /// What a family of kernels needs to run on this back end: the CPU's instruction set, or the GPU's queue.
  using Target = std::variant<cpu::InstructionSet, const cuda::Queue*>;

  virtual ~Backend() = default;

  virtual Target target() const = 0;
  bool is_gpu() const { return std::holds_alternative<const cuda::Queue*>(target()); }

  /// Device memory comes filled with NaNs, so that a cell that was never written is not mistaken for data.
  virtual Memory allocate(std::size_t bytes, MemoryKind kind) = 0;

  /// Makes whole pages of the host's memory serve as staging memory, for as long as the result lives.
  virtual Memory pin(std::byte* address, std::size_t bytes) = 0;

  /// Copies between any two memories, as fast as the device can.
  virtual void copy_bytes(void* to, const void* from, std::size_t bytes) = 0;

  virtual std::unique_ptr<AsyncCopier> make_async_copier() = 0;

  /// The kernels that every model needs. The other families come from make_kernels.
  virtual FieldKernels& fields() = 0;

  /// Returns when the queue is empty.
  virtual void wait() = 0;
};

template <class Value>
Memory copy_to_device(Backend& backend, std::span<const Value> values) {
  Memory memory = backend.allocate(values.size_bytes(), MemoryKind::device);
  if (!values.empty()) backend.copy_bytes(memory.get(), values.data(), values.size_bytes());
  backend.wait();
  return memory;
}

/// Creates a family of kernels, such as TransportKernels, for a back end, which must outlive it. The family's
/// interface declares `for_cpu` and `for_gpu`, and its folders under cpu/ and cuda/ define them.
template <class Family>
std::unique_ptr<Family> make_kernels(const Backend& backend) {
  const Backend::Target target = backend.target();
#ifdef HALOCLINE_HAS_CUDA
  if (const auto* queue = std::get_if<const cuda::Queue*>(&target)) return Family::for_gpu(**queue);
#endif
  return Family::for_cpu(std::get<cpu::InstructionSet>(target));
}

}  // namespace halocline
