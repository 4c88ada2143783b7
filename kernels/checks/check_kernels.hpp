#pragma once

#include <optional>
#include <string>

#include "kernels/backend.hpp"
#include "kernels/checks/formulas.hpp"

namespace halocline {

enum class VectorMapping { per_element, chunked, strided };
enum class MatmulVariant { naive, tiles_of_16, tiles_of_32, registers, library };

/// Device memory for a matrix, initially filled with NaNs. Rows are aligned to at least 16 bytes.
struct PitchedMemory {
  Memory memory;
  std::size_t pitch_bytes = 0;
};

/// The kernels of `halocline verify`. All their pointers are to device memory.
class CheckKernels {
 public:
  static std::unique_ptr<CheckKernels> for_cpu(cpu::InstructionSet instructions);
  static std::unique_ptr<CheckKernels> for_gpu(const cuda::Queue& queue);

  virtual ~CheckKernels() = default;

  /// Sets every bit, so that floating-point values read as NaN.
  virtual void poison(void* device, std::size_t bytes) = 0;

  virtual PitchedMemory allocate_rows(std::size_t row_bytes, Index rows) = 0;

  /// `to` and `from` may each be in host or device memory.
  virtual void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                         std::size_t row_bytes, Index rows) = 0;

  virtual void add(const VectorSum& job, VectorMapping mapping) = 0;

  /// Why MatmulVariant::library cannot run, if it cannot.
  virtual std::optional<std::string> why_no_library() = 0;
  virtual void multiply(const Product<float>& job, MatmulVariant variant) = 0;
  virtual void multiply(const Product<double>& job, MatmulVariant variant) = 0;

  virtual void measure(const Distances<std::int32_t>& job) = 0;
  virtual void measure(const Distances<float>& job) = 0;

  virtual void convert(const Greyscale& job) = 0;
  virtual void blur(const Blur& job) = 0;
};

}  // namespace halocline
