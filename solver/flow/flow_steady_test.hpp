#pragma once

#include "core/attributes.hpp"
#include "core/case.hpp"

namespace halocline {

/// The flow's part of `time.until_steady`. It estimates the change still to come as the present rate of
/// change times the longer of two times: that in which viscosity crosses the box, and that in which the rate
/// has been seen to fade.
class FlowSteadyTest {
 public:
  /// What one step has done.
  struct Step {
    double change = 0;  ///< The greatest, of any component.
    double length = 0;
    double time = 0;          ///< At its end.
    double scale = 0;         ///< The greatest speed so far.
    double round_off = 0;     ///< A change that rounding alone may cause.
    bool is_stirred = false;  ///< Whether a wall gives a velocity.
  };

  /// Without viscosity, a rate is taken to last for `duration`. A pore time takes the place of the box's
  /// viscous time.
  FlowSteadyTest(const Case& setup, double duration, std::optional<double> pore_time);

  void observe(const Step& step);

  /// Of the latest step that it has seen. Its verdict holds only while the data stay as they were then.
  double time() const { return last_time_; }
  bool is_steady() const { return is_frozen_ || share_to_come_ <= tolerance_; }

  /// As Model::distance_from_steady.
  std::optional<double> distance() const;

  /// If rounding has stopped the steps short of the tolerance: the change still to come, over the scale.
  std::optional<double> shortfall() const;

  void save(Attributes& saved) const;
  /// An earlier run need not have had this test.
  void restore(const Attributes& saved);

 private:
  static constexpr double unknown = std::numeric_limits<double>::infinity();

  double tolerance_;
  double relaxation_time_;
  double last_rate_ = 0;
  double last_time_ = 0;
  double share_to_come_ = unknown;
  bool is_frozen_ = false;
};

}  // namespace halocline
