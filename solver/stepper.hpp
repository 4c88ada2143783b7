#pragma once

#include <vector>

#include "core/case.hpp"
#include "core/halo_layout.hpp"
#include "kernels/field.hpp"
#include "mpi/halo_exchange.hpp"

namespace halocline {

/// The parts of a pass, which can be timed apart.
struct PassParts {
  bool exchange = true;
  bool interior = true;
  bool rim = true;
};

/// Holds a rank's field, and turns "advance n steps" into halo exchanges and fused passes.
class Stepper {
 public:
  /// Collective. With `fused_steps: auto`, the back end times a few passes to choose the depth.
  Stepper(Backend& backend, const Communicator& communicator, const HaloLayout& layout,
          const ComputeSettings& settings);

  /// The deepest pass that the settings and the narrowest block allow.
  static int depth_limit(const HaloLayout& layout, const ComputeSettings& settings);

  /// The device memory that a rank's stepper takes.
  static double device_bytes(const HaloLayout& layout, const ComputeSettings& settings, int rank);

  /// The current state. The view is valid until the next `advance`.
  const FieldView& field() const { return current_.view(); }
  const Box& owned() const { return owned_; }
  int depth() const { return depth_; }

  /// Collective. May return before the back end has finished.
  void advance(Index steps, const DiffusionNumbers& numbers);

  /// Collective. Does the work of a pass, or some of it, and leaves the state as it is.
  void rehearse(int steps, const DiffusionNumbers& numbers, const PassParts& parts = {});

  double seconds_waited_for_halos() { return exchange_.seconds_waited(); }

 private:
  int choose_depth(const Communicator& communicator, int limit, bool automatic);
  Box choose_interior(const HaloLayout& layout) const;
  Pass pass_over(std::span<const Box> regions, int steps, const DiffusionNumbers& numbers) const;

  Backend& backend_;
  Box owned_;
  Field current_;
  Field next_;
  int depth_;
  HaloExchange exchange_;
  Box interior_;          ///< Advanced while the halos travel. May be empty.
  std::vector<Box> rim_;  ///< The rest of the block, advanced once they have arrived.
};

}  // namespace halocline
