#pragma once

#include <vector>

#include "kernels/transport/transport_kernels.hpp"
#include "mpi/halo_exchange.hpp"
#include "solver/fields/field_pool.hpp"
#include "solver/run/trial.hpp"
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
    Box interior;                   ///< Advances while the halos travel. May be empty.
    std::vector<Box> rim;           ///< The rest of the block, which advances once they have arrived.
  };

  Stepper(std::unique_ptr<TransportKernels> kernels, HaloExchange exchange, FieldPool& pool,
          const RightHandSide& terms, Rounds rounds)
      : kernels_(std::move(kernels)),
        exchange_(std::move(exchange)),
        pool_(pool),
        terms_(terms),
        rounds_(std::move(rounds)) {}

  int depth() const { return rounds_.depth; }
  const TransportKernels& kernels() const { return *kernels_; }
  const HaloReport& halo_report() const { return exchange_.report(); }
  double seconds_waited_for_halos() { return exchange_.seconds_waited(); }

  /// Advances `values` by `stages` stages, the last of which must end a step. The loan may hold a different
  /// field of the pool afterwards, so earlier views of it are invalid.
  void advance(FieldPool::Loan& values, Index stages, const StageAt& stage_at);

  /// Does the work of one round, or some of it, and leaves the values as they are.
  void rehearse(const FieldView& values, int stages, const StageAt& stage_at, const RoundParts& parts = {});

  /// Takes one stage from `values` into `target`.
  void evaluate(const FieldView& values, const Stage& stage, const StageFields& target);

 private:
  void list_stages(Index first, int count, const StageAt& stage_at);
  void take_round(const Pass& whole, const RoundParts& parts);
  void advance_regions(const Pass& pass);

  std::unique_ptr<TransportKernels> kernels_;
  HaloExchange exchange_;
  FieldPool& pool_;
  RightHandSide terms_;
  Rounds rounds_;
  std::vector<Stage> stages_;  ///< Of the present round.
};

}  // namespace halocline
