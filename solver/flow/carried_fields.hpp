#pragma once

#include "solver/flow/flow_state.hpp"
#include "solver/run/model.hpp"

namespace halocline {

/// A model of fields, with a computed flow in place of a given one. Its operations are collective.
///
/// Within a step of the flow, the fields are carried by the mean of the velocities before and after it. That
/// is of second order, and as free of divergence as they are. The fields take as many stages of their own as
/// keep them within their bounds. Implicit steps with `dt: auto` also control their error.
class CarriedFields {
 public:
  virtual ~CarriedFields() = default;

  /// For its fields, its measurements and its findings.
  virtual Model& model() = 0;
  virtual const Model& model() const = 0;

  virtual void initialise() = 0;
  virtual Attributes save() const = 0;
  virtual void restore(const Attributes& saved) = 0;

  /// Until the next call, `take_back` returns the fields to their present state.
  virtual void remember() = 0;
  virtual void take_back() = 0;

  /// The least number of steps that it would take.
  virtual double steps_for(const FlowState& from, const FlowState& to, const StepTimes& times) const = 0;

  /// Invalid data are a SharedError. With `is_judged`, a gross error of a long step is noted.
  virtual void advance(const FlowState& from, const FlowState& to, const StepTimes& times,
                       bool is_judged) = 0;

  /// For the tests of the run. It renews the values from which the flow carries the differences.
  virtual void observe(const StateStatistics& state, double time) = 0;

  /// Call this before the model is measured or tested.
  virtual void use_velocity(const Velocity& velocity) = 0;

  virtual bool is_steady(double time, double latest_time) = 0;

  /// Of each field, over the run so far.
  virtual std::vector<Range> ranges() const = 0;
};

}  // namespace halocline
