#pragma once

#include <memory>

#include "core/field_description.hpp"
#include "core/field_input.hpp"
#include "core/run_settings.hpp"
#include "solver/fields/subdomain.hpp"
#include "solver/run/model.hpp"
#include "solver/run/trial.hpp"

namespace halocline {

class Plan;

/// How narrow a block may be along an axis that is cut.
struct LeastBlock {
  Index width = 1;
  std::string description = "a block of its own";  ///< Completes "each rank needs ...".
};

/// A case as the run sees it. It needs no device, and everything but `plan` is quick on a grid of any size.
///
///     Problem --plan--> Plan --make_model--> Model
///
/// Each of the three must outlive what it makes.
class Problem {
 public:
  virtual ~Problem() = default;

  virtual const RunSettings& settings() const = 0;

  /// At least one is part of the state.
  virtual std::vector<FieldDescription> fields() const = 0;

  /// Those after the step and the time.
  virtual std::vector<std::string> history_columns() const = 0;

  /// The inputs that come from files.
  virtual std::vector<FieldInput> file_inputs() const { return {}; }

  /// If the step follows the solution: the number of steps from one Model::renew_step to the next.
  virtual std::optional<Index> step_renewal_period() const { return {}; }

  virtual LeastBlock least_block() const { return {}; }
  virtual double device_bytes(const HaloLayout& layout, int rank) const = 0;

  /// The largest round that the layout allows.
  virtual RoundSize round_size(const HaloLayout& /*layout*/) const { return {}; }

  /// Looks at the case's data on the whole grid, without MPI. Throws InputError.
  virtual std::unique_ptr<Plan> plan() const = 0;

  /// Collective. The same plan, for which each rank need look only at its own block. Throws SharedError.
  virtual std::unique_ptr<Plan> plan_in_parallel(const Communicator& communicator, const Box& owned) const;

  /// The overrides that remove from the case what would not hold on a larger domain.
  virtual std::vector<std::string> weak_scaling_overrides() const { return {}; }

  /// Collective. The subdomain is periodic, and of any size. Throws InputError if the model has no trial.
  virtual std::unique_ptr<Trial> make_trial(Subdomain& subdomain) const;
};

}  // namespace halocline
