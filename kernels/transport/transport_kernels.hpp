#pragma once

#include <optional>
#include <set>

#include "kernels/backend.hpp"
#include "kernels/transport/pass.hpp"
#include "kernels/transport/surface_terms.hpp"

namespace halocline {

/// The kernels that can take a pass, or a part of one. docs/architecture.md says how each works.
enum class TransportKernel {
  wavefront,
  sweeps,
  turned_sweeps,
  strips,
  tiles,
  wall_tiles,
  columns,
  wall_columns,
  pairs,
  layered_pairs,
  cells,
  stacks,
  bricks
};

/// The fused stencil kernels of scalar transport.
class TransportKernels {
 public:
  static std::unique_ptr<TransportKernels> for_cpu(cpu::InstructionSet instructions);
  static std::unique_ptr<TransportKernels> for_gpu(const cuda::Queue& queue);

  virtual ~TransportKernels() = default;

  virtual void advance(const Pass& pass) = 0;

  /// It must have at least one cell.
  virtual void update_surfaces(const SurfaceUpdate& update) = 0;

  /// Finds where the coefficients repeat from plane to plane, if that makes these kernels faster. The result
  /// is for RightHandSide::layers, and holds for as long as the coefficients keep their values.
  virtual std::optional<Memory> find_layers(Backend& /*backend*/, const RightHandSide& /*terms*/) {
    return {};
  }

  /// The depth, at most that of `pass`, that takes the least time per step. It may run trial passes, which
  /// overwrite the target of `pass`.
  virtual int fastest_depth(const Pass& pass) = 0;

  /// How thick a block's rim should be along each axis, so that such a pass fills the kernel's tiles.
  virtual Index3 rim_widths(const Pass& pass) const = 0;

  /// The kernels that have run so far, so that a test can assert which ones it has covered.
  const std::set<TransportKernel>& used() const { return used_; }

 protected:
  void note_use(TransportKernel kernel) { used_.insert(kernel); }

 private:
  std::set<TransportKernel> used_;
};

}  // namespace halocline
