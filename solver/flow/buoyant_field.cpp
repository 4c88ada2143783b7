#include "solver/flow/buoyant_field.hpp"

namespace halocline {
namespace {

bool has_gravity_along(const std::vector<Buoyancy>& terms, int axis) {
  return std::ranges::any_of(terms, [&](const Buoyancy& one) { return one.gravity[axis] != 0; });
}

bool follows_trend(const Case& setup) { return setup.scheme == SchemeChoice::implicit; }

/// Gives -1 at the start of the step, 0 in its middle, and 1 at its end. `time` must be one of those.
double trend_at(const StepTimes& step, double time) {
  return time == step.middle() ? 0 : std::copysign(1.0, time - step.middle());
}

bool is_a_changing_field(const Expression& force) {
  return force.inputs().contains(Variable::t) && force.inputs().contains_position();
}

}  // namespace

BuoyantField::BuoyantField(const Case& setup, std::vector<Buoyancy> terms, FlowSpace& space,
                           bool is_box_closed)
    : setup_(setup),
      terms_(std::move(terms)),
      space_(space),
      is_box_closed_(is_box_closed),
      field_(space.borrow_field()) {
  if (follows_trend(setup)) space.borrow_field().swap(at_start_);
  for (int axis = 0; axis < axis_count; ++axis) {
    if (has_gravity_along(terms_, axis)) space.borrow_field().swap(forces_[axis]);
    for (const Buoyancy& one : terms_) slopes_[axis] -= one.gravity[axis] * one.expansion;
  }
}

int BuoyantField::field_count(const Case& setup, const std::vector<Buoyancy>& terms) {
  int count = follows_trend(setup) ? 2 : 1;
  for (int axis = 0; axis < axis_count; ++axis) count += has_gravity_along(terms, axis) ? 1 : 0;
  return count;
}

/// The level is rounded to the run's precision, so that for a uniform field it is exactly the field's value.
void BuoyantField::start_from(const FieldView& field, double fluid_share) {
  copy(field, field_);
  const double rough = space_.mean(field_.view()) / fluid_share;
  const double mean = rough + space_.mean(field_.view(), {}, {.offset = -rough}) / fluid_share;
  set_level(with_real_type(setup_.compute.precision,
                           [&]<class Real>(Real) -> double { return static_cast<Real>(mean); }));
}

void BuoyantField::set_level(double level) {
  level_ = level;
  for (int axis = 0; axis < axis_count; ++axis) {
    double uniform = 0;
    for (const Buoyancy& one : terms_)
      uniform -= one.gravity[axis] * one.expansion * (level - one.reference.value_or(level));
    (is_box_closed_ && setup_.grid.walled[axis] ? pressure_slope_ : offsets_)[axis] = uniform;
  }
}

void BuoyantField::follow(const FieldView& field) {
  copy(field, field_);
  space_.exchange(field_.view());
  step_.reset();
  time_of_forces_.reset();
  const Tally contrasts = space_.find_greatest(
      flow::Contrasts{space_.owned_cells(), space_.grid(), {field_.view().data}, level_});
  for (int axis = 0; axis < axis_count; ++axis)
    greatest_[axis] = std::abs(slopes_[axis]) * contrasts.first.greatest() + std::abs(offsets_[axis]);
  frequency_ = std::sqrt(std::hypot(slopes_[0], slopes_[1], slopes_[2]) * contrasts.second.greatest());
}

void BuoyantField::begin_step(const FieldView& field) {
  if (!follows_trend(setup_)) return;
  copy(field, at_start_);
  space_.exchange(at_start_.view());
}

void BuoyantField::follow_through_step(const FieldView& field, const StepTimes& times) {
  follow(field);
  if (follows_trend(setup_)) step_ = times;
}

BodyForce::AtInstant BuoyantField::added_to(BodyForce::AtInstant other, double time) {
  if (!step_ && std::ranges::none_of(setup_.flow.value().force, is_a_changing_field)) time = 0;
  if (time_of_forces_ != time) {
    space_.run(
        flow::BuoyantForce{space_.cells_of(space_.with_wall_faces()),
                           space_.grid(),
                           {field_.view().data},
                           {step_ ? at_start_.view().data : nullptr},
                           step_ ? trend_at(*step_, time) : 0,
                           level_,
                           slopes_,
                           offsets_,
                           other.fields,
                           {{{forces_[0].view().data}, {forces_[1].view().data}, {forces_[2].view().data}}}});
  }
  time_of_forces_ = time;
  for (int axis = 0; axis < axis_count; ++axis) {
    if (const FieldView& sum = forces_[axis].view(); sum.exists()) other.fields[axis] = strided_values(sum);
  }
  return other;
}

void BuoyantField::copy(const FieldView& field, const FieldPool::Loan& target) {
  const Subdomain& subdomain = space_.subdomain();
  subdomain.backend().fields().copy_box({field, target.view(), subdomain.owned()});
}

}  // namespace halocline
