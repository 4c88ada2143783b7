#include "solver/stepper.hpp"

#include "kernels/gpu.hpp"

namespace halocline {

Stepper::Stepper(Backend& backend, const Communicator& communicator, const HaloLayout& layout,
                 const Equation& equation, const ComputeSettings& settings)
    : backend_(backend),
      precision_(settings.precision),
      shape_(layout, equation, settings, communicator.rank()),
      owned_(layout.decomposition().owned(communicator.rank())),
      current_{allocate(communicator, true), allocate(communicator, shape_.keeps_increments)},
      next_{allocate(communicator, true), allocate(communicator, shape_.keeps_increments)},
      between_passes_{allocate(communicator, shape_.takes_several_passes),
                      allocate(communicator, shape_.takes_several_passes),
                      allocate(communicator, shape_.takes_several_passes)},
      terms_(allocate_terms(communicator, equation)),
      stages_(shape_.depth),
      depth_(choose_depth(communicator, settings)),
      exchange_(backend, communicator, layout.links(communicator.rank(), depth_ * equation.kind.radius()),
                settings.precision, settings.halo_route, shape_.keeps_increments ? 2 : 1),
      interior_(settings.overlap ? choose_interior(layout) : Box{}),
      rim_(subtract(owned_, interior_)) {}

void Stepper::advance(Index stages, const StageAt& stage_at) {
  const ProfilerRange range("advance");
  for (Index first = 0; first < stages; first += depth_) {
    const auto count = static_cast<int>(std::min<Index>(stages - first, depth_));
    prepare_round(first, count, stage_at);
    const bool continues = stages_.front().keep != 0;
    const bool will_continue = first + count < stages && stage_at(first + count).keep != 0;
    take_round({terms_,
                continues ? current_ : State{current_.values},
                will_continue ? next_ : State{next_.values},
                {},
                stages_},
               {});
    std::swap(current_, next_);
  }
}

void Stepper::rehearse(int stages, const StageAt& stage_at, const RoundParts& parts) {
  prepare_round(0, stages, stage_at);
  take_round({terms_, current_, next_, {}, stages_}, parts);
}

void Stepper::evaluate(const FieldView& source, const Stage& stage, const State& target) {
  RightHandSide staged = terms_;
  staged.kind.staged = true;
  take_round({staged, {source}, target, {}, {&stage, 1}}, {});
}

void Stepper::prepare_round(Index first, int stages, const StageAt& stage_at) {
  stages_.clear();
  for (int stage = 0; stage < stages; ++stage) stages_.push_back(stage_at(first + stage));
}

void Stepper::take_round(const Pass& whole, const RoundParts& parts) {
  const std::array fields{whole.source.values, whole.source.increments};
  const std::span exchanged(fields.data(), fields[1].data != nullptr ? 2 : 1);
  const bool exchanges = parts.exchange && !exchange_.empty();
  if (exchanges) exchange_.begin(exchanged);
  if (parts.interior && !interior_.empty()) advance_regions(whole.over({&interior_, 1}));
  if (exchanges) exchange_.finish(exchanged);
  if (parts.rim && !rim_.empty()) advance_regions(whole.over(rim_));
}

/// Where the kernels cannot fuse all the stages, each takes a pass of its own over a box that shrinks.
void Stepper::advance_regions(const Pass& pass) {
  if (pass.depth() <= pass.terms.kind.deepest_pass()) return backend_.advance(pass);
  for (const Box& region : pass.regions) {
    State source = pass.source;
    for (int stage = 0; stage < pass.depth(); ++stage) {
      const int to_come = pass.depth() - 1 - stage;
      const State target = to_come == 0 ? pass.target : State{between_passes_[stage % 2], between_passes_[2]};
      const Box box = pass.reach(region, to_come);
      backend_.advance({pass.terms, source, target, {&box, 1}, pass.stages.subspan(stage, 1)});
      source = target;
    }
  }
}

FieldView Stepper::allocate(const Communicator& communicator, bool wanted, bool uniform) {
  if (!wanted) return {};
  const Box& box = shape_.stored;
  communicator.together(
      [&] { storage_.emplace_back(backend_, uniform ? box.first_row() : box, precision_); });
  const FieldView& view = storage_.back().view();
  return {view.data, box, uniform ? 0 : view.pitch, precision_};
}

RightHandSide Stepper::allocate_terms(const Communicator& communicator, const Equation& equation) {
  RightHandSide terms{.kind = equation.kind, .conductance = equation.conductance};
  for (int index = 0; index < coefficient::count; ++index)
    terms.coefficients[index] = allocate(communicator, equation.kind.uses(index), equation.uniform[index]);
  return terms;
}

/// Where ranks disagree the deeper wins, since it also needs fewer exchanges.
int Stepper::choose_depth(const Communicator& communicator, const ComputeSettings& settings) {
  if (settings.fused_steps || !terms_.kind.five_point()) return shape_.depth;
  const int own = communicator.together([&] {
    return backend_.fastest_depth({terms_, current_, next_, {&owned_, 1}, stages_});
  });
  return static_cast<int>(communicator.max(own));
}

Box Stepper::choose_interior(const HaloLayout& layout) const {
  const int fused = std::min(depth_, terms_.kind.deepest_pass());
  const Index3 preferred =
      backend_.rim_widths({terms_, current_, next_, {}, std::span(stages_).first(fused)});
  Index3 margin = layout.margin(Index{depth_} * terms_.kind.radius());
  for (int axis = 0; axis < axis_count; ++axis) {
    // A small block keeps an interior to hide the exchange behind.
    if (margin[axis] > 0)
      margin[axis] = std::max(std::min(preferred[axis], owned_.extent(axis) / 4), margin[axis]);
  }
  return owned_.shrunk(margin);
}

}  // namespace halocline
