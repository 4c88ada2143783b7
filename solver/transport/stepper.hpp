#pragma once

#include <vector>

#include "core/overlap.hpp"
#include "kernels/transport/transport_kernels.hpp"
#include "mpi/halo/exchange.hpp"
#include "solver/fields/field_pool.hpp"
#include "solver/run/trial.hpp"
#include "solver/transport/plain_medium.hpp"
#include "solver/transport/stage_pattern.hpp"

namespace halocline {

/// Turns "advance n stages" into rounds, each of one halo exchange and the stages that it serves. It
/// owns no field, and borrows its scratch fields from the pool. The fields that it is given must
/// come from that pool too.
///
/// Its operations are collective, and may return before the back end has finished.
class Stepper {
 public:
  struct Rounds {
    int depth = 1;                  ///< The stages in a full round.
    bool keeps_increments = false;  ///< As in RoundShape.
  };

  Stepper(std::unique_ptr<TransportKernels> kernels, HaloExchange exchange, FieldPool& pool,
          const RightHandSide& terms, const Rounds& rounds, const Overlap& overlap);

  int depth() const { return rounds_.depth; }
  int phases() const { return static_cast<int>(phases_.size()); }
  const TransportKernels& kernels() const { return *kernels_; }
  const HaloReport& halo_report() const { return exchange_.report(); }
  double seconds_waited_for_halos() { return exchange_.seconds_waited(); }

  /// Changes the order of a round's work, which never changes its result.
  void use(const Overlap& overlap);

  /// For rounds of one stage: calls `prepare` before the kernels of each are queued.
  void call_before_each_stage(std::function<void(const Stage&)> prepare) { prepare_ = std::move(prepare); }

  /// Advances `values` by `stages` stages, the last of which must end a step. The loan may hold a different
  /// field of the pool afterwards, so earlier views of it are invalid.
  void advance(FieldPool::Loan& values, Index stages, const StageAt& stage_at);

  /// Does the work of some rounds of `stages` stages each, or some of it, and leaves the values as they are.
  void rehearse(const FieldView& values, int stages, const StageAt& stage_at, const RoundParts& parts = {},
                Index rounds = 1);

  /// Takes one stage from `values` into `target`.
  void evaluate(const FieldView& values, const Stage& stage, const StageFields& target);

  /// Outside the medium's exceptions, passes then read the coefficients from one row. They must have only one
  /// stage.
  void use_plain_medium(const std::optional<PlainMedium>& plain) { plain_ = plain; }

  void set_reference(double reference) { terms_.reference = reference; }

  /// From now on the right-hand side is what the flow carries, and nothing else. `zeros` takes the place of
  /// the other coefficients.
  void keep_only_flow(const FieldView& zeros);

 private:
  void list_stages(Index first, int count, const StageAt& stage_at);
  std::vector<ExchangedField> halos_for(const StageFields& source, int stages) const;
  void take_round(const Pass& whole, std::span<const ExchangedField> next_halos,
                  const RoundParts& parts = {});
  void advance_regions(const Pass& pass);
  void take_pass(const Pass& pass);

  std::unique_ptr<TransportKernels> kernels_;
  HaloExchange exchange_;
  FieldPool& pool_;
  RightHandSide terms_;
  std::optional<PlainMedium> plain_;
  Rounds rounds_;
  std::vector<Phase> phases_;
  std::function<void(const Stage&)> prepare_;
  std::vector<Stage> stages_;  ///< Of the present round.
};

}  // namespace halocline
