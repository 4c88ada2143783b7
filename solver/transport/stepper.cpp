#include "solver/transport/stepper.hpp"

#include "core/tiling.hpp"
#include "kernels/gpu.hpp"

namespace halocline {

Stepper::Stepper(std::unique_ptr<TransportKernels> kernels, HaloExchange exchange, FieldPool& pool,
                 const RightHandSide& terms, const Rounds& rounds, const Overlap& overlap)
    : kernels_(std::move(kernels)),
      exchange_(std::move(exchange)),
      pool_(pool),
      terms_(terms),
      rounds_(rounds) {
  use(overlap);
}

void Stepper::use(const Overlap& overlap) {
  exchange_.divide(overlap.parts);
  phases_ = overlap.phases;
}

void Stepper::advance(FieldPool::Loan& values, Index stages, const StageAt& stage_at) {
  const ProfilerRange range("advance");
  FieldPool::Loan next_values = pool_.borrow();
  FieldPool::Loan increments = pool_.borrow_if(rounds_.keeps_increments);
  FieldPool::Loan next_increments = pool_.borrow_if(rounds_.keeps_increments);
  const auto stages_from = [&](Index first) {
    return static_cast<int>(std::min<Index>(stages - first, depth()));
  };
  for (Index first = 0; first < stages; first += depth()) {
    const int count = stages_from(first);
    const int next_count = stages_from(first + count);
    list_stages(first, count, stage_at);
    StageFields source{values.view()};
    StageFields target{next_values.view()};
    if (stages_.front().needs_increment()) source.increments = increments.view();
    if (next_count > 0 && stage_at(first + count).needs_increment())
      target.increments = next_increments.view();
    if (first == 0) exchange_.begin(halos_for(source, count));
    take_round({terms_, source, target, {}, stages_}, halos_for(target, next_count));
    values.swap(next_values);
    increments.swap(next_increments);
  }
}

void Stepper::rehearse(const FieldView& values, int stages, const StageAt& stage_at, const RoundParts& parts,
                       Index rounds) {
  const FieldPool::Loan next_values = pool_.borrow();
  const FieldPool::Loan increments = pool_.borrow_if(rounds_.keeps_increments);
  const FieldPool::Loan next_increments = pool_.borrow_if(rounds_.keeps_increments);
  list_stages(0, stages, stage_at);
  const Pass pass{
      terms_, {values, increments.view()}, {next_values.view(), next_increments.view()}, {}, stages_};
  if (parts.exchange) exchange_.begin(halos_for(pass.source, stages));
  for (Index round = 1; round <= rounds; ++round)
    take_round(pass, halos_for(pass.source, parts.exchange && round < rounds ? stages : 0), parts);
}

void Stepper::evaluate(const FieldView& values, const Stage& stage, const StageFields& target) {
  // Only the multistage formulas can write an increment.
  RightHandSide terms = terms_;
  terms.kind.multistage = true;
  exchange_.begin(halos_for({values}, 1));
  take_round({terms, {values}, target, {}, {&stage, 1}}, {});
}

void Stepper::keep_only_flow(const FieldView& zeros) {
  terms_.conductance = {};
  for (const int index : {coefficient::conductance(0), coefficient::conductance(1),
                          coefficient::conductance(2), coefficient::source, coefficient::decay}) {
    if (terms_.kind.uses(index)) terms_.coefficients[index] = zeros;
  }
}

void Stepper::list_stages(Index first, int count, const StageAt& stage_at) {
  stages_.clear();
  for (int stage = 0; stage < count; ++stage) stages_.push_back(stage_at(first + stage));
}

/// What a round of so many stages reads beyond the block. A stage reads only the increment of the cell that
/// it advances, so the increments reach one stage less far than the values.
std::vector<ExchangedField> Stepper::halos_for(const StageFields& source, int stages) const {
  const int radius = terms_.kind.radius();
  std::vector<ExchangedField> fields;
  if (stages > 0) fields.push_back({source.values, StencilReach{stages, radius}});
  if (stages > 1 && source.increments.exists())
    fields.push_back({source.increments, StencilReach{stages - 1, radius}});
  return fields;
}

/// The round's own halos must be under way. It sends those of the next round, if there are any.
void Stepper::take_round(const Pass& whole, std::span<const ExchangedField> next_halos,
                         const RoundParts& parts) {
  if (prepare_) prepare_(whole.stages.front());
  for (const Phase& phase : phases_) {
    if (parts.exchange) {
      for (const int part : phase.receives) exchange_.receive(part);
    }
    if ((phase.is_rim ? parts.rim : parts.interior) && !phase.regions.empty())
      advance_regions(whole.over(phase.regions));
    if (phase.sends && !next_halos.empty()) exchange_.send(*phase.sends, next_halos);
  }
}

/// If the kernels cannot fuse all the stages, each stage takes a pass of its own. Its box is the region plus
/// the cells that the later stages read, so it shrinks by one stencil radius with each stage.
void Stepper::advance_regions(const Pass& pass) {
  if (pass.depth() <= pass.terms.kind.deepest_pass()) return take_pass(pass);
  const std::array values{pool_.borrow(), pool_.borrow()};
  const FieldPool::Loan increments = pool_.borrow();
  for (const Box& region : pass.regions) {
    StageFields source = pass.source;
    for (int stage = 0; stage < pass.depth(); ++stage) {
      const int to_come = pass.depth() - 1 - stage;
      const StageFields target =
          to_come == 0 ? pass.target : StageFields{values[stage % 2].view(), increments.view()};
      const Box box = pass.reach(region, to_come);
      take_pass({pass.terms, source, target, {&box, 1}, pass.stages.subspan(stage, 1)});
      source = target;
    }
  }
}

void Stepper::take_pass(const Pass& pass) {
  if (!plain_) return kernels_->advance(pass);
  std::vector<Box> plain;
  std::vector<Box> others;
  for (const Box& region : pass.regions) {
    const Box inside = region.intersection(plain_->exceptions);
    if (!inside.empty()) others.push_back(inside);
    std::ranges::copy(subtract(region, inside), std::back_inserter(plain));
  }
  if (!plain.empty())
    kernels_->advance({plain_->applied_to(pass.terms), pass.source, pass.target, plain, pass.stages});
  if (!others.empty()) kernels_->advance(pass.over(others));
}

}  // namespace halocline
