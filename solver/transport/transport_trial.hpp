#pragma once

#include "core/nodes/block_placement.hpp"
#include "solver/transport/coefficients.hpp"
#include "solver/transport/stepper_tuning.hpp"

namespace halocline {

/// A periodic grid of one block for each rank, with halos on all sides. It is 2D if the block is.
HaloLayout layout_of_equal_blocks(const Index3& block, const NodeOfRank& nodes);

/// A unit square with the cells of a periodic 2D layout.
inline Grid grid_of(const HaloLayout& layout) { return {.cells = layout.decomposition().cells()}; }

/// A field and its stepper without a case, for timings and for checks of the kernels.
class TransportTrial final : public Trial {
 public:
  /// The diffusion numbers D dt / h^2. They differ between the axes, as on a grid with dx != dy.
  static constexpr DiffusionRates numbers{0.21, 0.17, 0.09};

  /// Collective. The subdomain must be periodic. The field and the coefficients have no values yet.
  TransportTrial(Subdomain& subdomain, const ComputeSettings& settings,
                 const Equation& equation = Equation::diffusion(numbers), const StagePattern& pattern = {},
                 StageAt stages = euler_stages(1));

  /// Gives the field and the coefficients small random values, since a device may run faster on zeros.
  void fill_with_noise();

  const FieldView& field() const { return values_.view(); }
  const TransportKernels& kernels() const { return stepper_.kernels(); }

  /// Collective.
  void advance(Index stages) { stepper_.advance(values_, stages, stages_); }

  int stages_per_round() const override { return stepper_.depth(); }
  int halo_layers() const override { return stepper_.depth() * radius_ * shape_.exchanged_fields(); }
  HaloReport halo_report() const override { return stepper_.halo_report(); }
  void rehearse(const RoundParts& parts, Index rounds) override {
    stepper_.rehearse(field(), stepper_.depth(), stages_, parts, rounds);
  }

 private:
  Subdomain& subdomain_;
  StageAt stages_;
  int radius_;
  RoundShape shape_;
  FieldPool pool_;
  Coefficients coefficients_;
  Stepper stepper_;
  FieldPool::Loan values_;
};

}  // namespace halocline
