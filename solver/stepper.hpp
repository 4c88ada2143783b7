#pragma once

#include <vector>

#include "kernels/field.hpp"
#include "mpi/halo_exchange.hpp"
#include "solver/block_shape.hpp"
#include "solver/schemes.hpp"

namespace halocline {

/// The parts of a round, which can be timed apart.
struct RoundParts {
  bool exchange = true;
  bool interior = true;
  bool rim = true;
};

/// Holds a rank's fields, and turns "advance n stages" into rounds of one halo exchange and one fused pass.
class Stepper {
 public:
  /// Collective. With `fused_steps: auto`, the back end may time a few passes to choose the depth.
  Stepper(Backend& backend, const Communicator& communicator, const HaloLayout& layout,
          const Equation& equation, const ComputeSettings& settings);

  /// The current values. Like the spare fields, which hold nothing between steps, it moves with each round.
  const FieldView& field() const { return current_.values; }
  const FieldView& spare() const { return next_.values; }
  const FieldView& second_spare() const { return next_.increments; }  ///< Only for rkl2.

  const Box& owned() const { return owned_; }

  /// The stages in a full round.
  int depth() const { return depth_; }

  /// Its coefficients must be filled, and its walls set, before the first stage.
  const RightHandSide& terms() const { return terms_; }
  void set_walls(const WallViews& walls) { terms_.walls = walls; }

  // These are collective, and may return before the back end has finished.

  /// The last stage must end a step.
  void advance(Index stages, const StageAt& stage_at);

  /// Does the work of one round, or some of it, and leaves the values as they are.
  void rehearse(int stages, const StageAt& stage_at, const RoundParts& parts = {});

  /// Takes one stage from `source`, which has the layout of the field, into `target`.
  void evaluate(const FieldView& source, const Stage& stage, const State& target);

  double seconds_waited_for_halos() { return exchange_.seconds_waited(); }

 private:
  FieldView allocate(const Communicator& communicator, bool wanted, bool uniform = false);
  RightHandSide allocate_terms(const Communicator& communicator, const Equation& equation);
  int choose_depth(const Communicator& communicator, const ComputeSettings& settings);
  Box choose_interior(const HaloLayout& layout) const;
  void prepare_round(Index first, int stages, const StageAt& stage_at);
  void take_round(const Pass& whole, const RoundParts& parts);
  void advance_regions(const Pass& pass);

  Backend& backend_;
  Precision precision_;
  BlockShape shape_;
  Box owned_;
  std::vector<Field> storage_;
  State current_;
  State next_;
  std::array<FieldView, 3> between_passes_;  ///< Values after even and odd stages, and increments.
  RightHandSide terms_;
  std::vector<Stage> stages_;
  int depth_;
  HaloExchange exchange_;
  Box interior_;          ///< Advanced while the halos travel. May be empty.
  std::vector<Box> rim_;  ///< The rest of the block, advanced once they have arrived.
};

}  // namespace halocline
