#pragma once

#include <memory>
#include <span>

#include "kernels/backend.hpp"
#include "kernels/formula/array_layout.hpp"
#include "kernels/formula/program.hpp"

namespace halocline::formula {

/// One run of a program, over the cells of some boxes.
struct Call {
  /// The cells that the arrays cover. No load or store may leave it.
  Box stored;
  std::span<void* const> arrays;  ///< By Array::number, in the back end's memory.
  std::span<const Box> regions;
  /// The inputs of each stage. With several, the kernel must be fused to that depth. The stored box must then
  /// have rows of whole multiples of `fused_alignment`, and each array `array_slack` bytes before and after
  /// it.
  std::span<const std::vector<double>> stages;

  ArrayLayout layout() const {
    return {static_cast<int>(stored.extent(0)), static_cast<int>(stored.extent(1))};
  }
};

inline constexpr int fused_alignment = 4;
inline constexpr std::size_t array_slack = 256;

/// A program that is ready to run on a back end.
class Kernel {
 public:
  virtual ~Kernel() = default;

  /// Returns the maxima, if the program has any. Otherwise it may return before the back end has finished.
  virtual std::vector<double> run(const Call& call) = 0;
};

/// Where a GPU finds the code for a program. The CPU always interprets it.
enum class Translation {
  compiled,
  interpreted  ///< It needs no NVRTC, but is many times slower. The program must be `is_interpretable`.
};

class FormulaKernels {
 public:
  static std::unique_ptr<FormulaKernels> for_cpu(cpu::InstructionSet instructions);
  static std::unique_ptr<FormulaKernels> for_gpu(const cuda::Queue& queue);

  virtual ~FormulaKernels() = default;

  /// This object must outlive the kernel. Throws Error.
  virtual std::unique_ptr<Kernel> prepare(const Program& program, Translation translation) = 0;

  /// A kernel whose calls each take `depth` stages of a 2D program, in one pass over memory. Null if the back
  /// end gains nothing from that.
  virtual std::unique_ptr<Kernel> prepare_fused(const Program& /*program*/, int /*depth*/) { return {}; }
};

/// The depth, up to `most`, at which a GPU takes the stages of a 2D program fastest.
int fused_depth(const Program& program, int most);

bool is_interpretable(const Program& program);

}  // namespace halocline::formula
