#include "solver/transport/stepper.hpp"

#include "kernels/gpu.hpp"

namespace halocline {

void Stepper::advance(FieldPool::Loan& values, Index stages, const StageAt& stage_at) {
  const ProfilerRange range("advance");
  FieldPool::Loan next_values = pool_.borrow();
  FieldPool::Loan increments = pool_.borrow_if(rounds_.keeps_increments);
  FieldPool::Loan next_increments = pool_.borrow_if(rounds_.keeps_increments);
  for (Index first = 0; first < stages; first += depth()) {
    const auto count = static_cast<int>(std::min<Index>(stages - first, depth()));
    list_stages(first, count, stage_at);
    StageFields source{values.view()};
    StageFields target{next_values.view()};
    if (stages_.front().needs_increment()) source.increments = increments.view();
    if (first + count < stages && stage_at(first + count).needs_increment())
      target.increments = next_increments.view();
    take_round({terms_, source, target, {}, stages_}, {});
    values.swap(next_values);
    increments.swap(next_increments);
  }
}

void Stepper::rehearse(const FieldView& values, int stages, const StageAt& stage_at,
                       const RoundParts& parts) {
  const FieldPool::Loan next_values = pool_.borrow();
  const FieldPool::Loan increments = pool_.borrow_if(rounds_.keeps_increments);
  const FieldPool::Loan next_increments = pool_.borrow_if(rounds_.keeps_increments);
  list_stages(0, stages, stage_at);
  take_round({terms_, {values, increments.view()}, {next_values.view(), next_increments.view()}, {}, stages_},
             parts);
}

void Stepper::evaluate(const FieldView& values, const Stage& stage, const StageFields& target) {
  // Only the multistage formulas can write an increment.
  RightHandSide terms = terms_;
  terms.kind.multistage = true;
  take_round({terms, {values}, target, {}, {&stage, 1}}, {});
}

void Stepper::list_stages(Index first, int count, const StageAt& stage_at) {
  stages_.clear();
  for (int stage = 0; stage < count; ++stage) stages_.push_back(stage_at(first + stage));
}

void Stepper::take_round(const Pass& whole, const RoundParts& parts) {
  const std::array fields{whole.source.values, whole.source.increments};
  const std::span exchanged(fields.data(), whole.source.increments.exists() ? 2 : 1);
  const bool exchanges = parts.exchange && !exchange_.empty();
  if (exchanges) exchange_.begin(exchanged);
  if (parts.interior && !rounds_.interior.empty()) advance_regions(whole.over({&rounds_.interior, 1}));
  if (exchanges) exchange_.finish(exchanged);
  if (parts.rim && !rounds_.rim.empty()) advance_regions(whole.over(rounds_.rim));
}

/// If the kernels cannot fuse all the stages, each stage takes a pass of its own. Its box is the region plus
/// the cells that the later stages read, so it shrinks by one stencil radius with each stage.
void Stepper::advance_regions(const Pass& pass) {
  if (pass.depth() <= pass.terms.kind.deepest_pass()) return kernels_->advance(pass);
  const std::array values{pool_.borrow(), pool_.borrow()};
  const FieldPool::Loan increments = pool_.borrow();
  for (const Box& region : pass.regions) {
    StageFields source = pass.source;
    for (int stage = 0; stage < pass.depth(); ++stage) {
      const int to_come = pass.depth() - 1 - stage;
      const StageFields target =
          to_come == 0 ? pass.target : StageFields{values[stage % 2].view(), increments.view()};
      const Box box = pass.reach(region, to_come);
      kernels_->advance({pass.terms, source, target, {&box, 1}, pass.stages.subspan(stage, 1)});
      source = target;
    }
  }
}

}  // namespace halocline
