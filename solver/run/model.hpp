#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/attributes.hpp"
#include "core/schedule.hpp"
#include "io/output/run_record.hpp"
#include "kernels/fields/field_view.hpp"
#include "kernels/fields/reductions.hpp"

namespace halocline {

/// What a model or its plan has to tell the user.
struct Findings {
  struct Line {
    std::string label;
    std::string text;
  };

  std::vector<Line> lines{};
  std::vector<std::string> warnings{};
  Attributes summary{};  ///< Further keys for summary.json.
};

/// How much a model does between two halo exchanges, which is called a round.
struct RoundSize {
  int steps = 1;        ///< Whole steps, and at least one. Batches are multiples of this where they can be.
  int fused_steps = 1;  ///< What `compute.fused_steps` has come to.
  std::string description = "1 step";
};

struct StepsTaken {
  StepBatch batch;
  Index stages = 0;  ///< Evaluations of the right-hand side, those of rejected steps included.
};

/// Those of each field of the state, in the order of Problem::fields.
using StateStatistics = std::vector<FieldStatistics>;

/// A rank's part of a simulation on its device: the fields, and the equations that advance them.
///
/// The run calls it between batches of steps, and never for a cell. Unless a call says otherwise it is
/// collective, and all ranks must get the same result.
class Model {
 public:
  virtual ~Model() = default;

  /// One of Problem::fields, valid until the model next advances. A derived field is computed here.
  virtual FieldView field(const std::string& name) = 0;

  /// Sets the state to that of step 0.
  virtual void initialise() = 0;

  /// What a restart needs beside the fields, the clock and the step. Neither call may communicate.
  virtual Attributes save() const { return {}; }
  virtual void restore(const Attributes& /*saved*/) {}

  /// Takes at least one step and at most `most_steps`, and passes no output of the schedule. The result must
  /// not depend on how the steps are grouped into calls. The back end may still be at work when this returns.
  virtual StepsTaken advance(const Clock& from, const Schedule& schedule, Index most_steps) = 0;

  /// The step to take from now on, which must be finite and above zero. It is asked for at each multiple of
  /// Problem::step_renewal_period, and never without one. A checkpoint keeps it, so a resume does not ask
  /// again.
  virtual double renew_step(const Clock& /*now*/) { throw std::logic_error("this model has a fixed step"); }

  /// The steps from `step` to the next test of the state. This may depend on nothing but `step`.
  virtual Index steps_to_next_test(Index step) const = 0;

  /// Asked at step 0 and at each test, once the state has proved finite. A resume may ask again at the same
  /// step.
  virtual std::optional<StopReason> reason_to_stop(const Clock& /*now*/, const StateStatistics& /*state*/) {
    return {};
  }

  /// A value for each of Problem::history_columns. The state is finite.
  virtual std::vector<double> diagnostics(const Clock& now, const StateStatistics& state) = 0;

  /// What to report of a run that is done.
  virtual Findings conclude(const Clock& /*now*/, StopReason /*reason*/) { return {}; }

  /// Loads the kernels, connects the ranks and raises the device's clocks. Leaves the state as it is.
  virtual void warm_up() {}

  virtual RoundSize round_size() const { return {}; }

  /// On this rank, since the model was made. Not collective.
  virtual double seconds_waited_for_halos() = 0;
};

}  // namespace halocline
