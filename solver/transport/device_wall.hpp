#pragma once

#include <map>
#include <set>

#include "kernels/formula/formula_kernels.hpp"
#include "physics/walls/wall_patch.hpp"
#include "solver/fields/subdomain.hpp"

namespace halocline {

/// Fills a wall's table on the device, for the steps in which its data are smooth. It is for large walls
/// whose data mix position with time, such as a spot that moves, on which the host would hold a GPU back.
///
/// Both back ends use it, and evaluate the data with the kernels' own functions. It needs no compiler.
class DeviceWall {
 public:
  /// Null if the wall is not of that kind. The decision is the same on all ranks. The arguments must outlive
  /// it.
  static std::unique_ptr<DeviceWall> of(const Subdomain& subdomain, const WallPatch& patch, Index slots);

  DeviceWall(const Subdomain& subdomain, const WallPatch& patch, Index slots);

  /// The rule for the window that these steps lie in, unless the data there may switch, be steep, or be
  /// invalid.
  std::optional<GaussRule> rule_for(const TimeSteps& steps);

  /// Writes the closures of the steps, in the slots from `table` on.
  void integrate(const TimeSteps& steps, GaussRule rule, std::byte* table);

  /// Call this when anything else has written the table.
  void forget_table() { prepared_slots_.clear(); }

 private:
  formula::Value datum_at(const formula::Value& time);
  formula::Program program_for(GaussRule rule);
  formula::Value list(const std::string& name, const std::function<std::vector<double>()>& values,
                      int axis = 0);

  const Subdomain& subdomain_;
  const WallPatch& patch_;
  Index slots_;
  WallSurvey survey_;
  std::unique_ptr<formula::FormulaKernels> kernels_;
  std::vector<Expression> expressions_;  ///< Of position alone, each of which has a list.
  std::map<std::string, int> numbers_;   ///< Of the lists, among `addresses_`.
  std::vector<Memory> lists_;
  std::vector<void*> addresses_{nullptr};  ///< The first is the table's.
  std::map<std::size_t, std::unique_ptr<formula::Kernel>> by_points_;
  Memory blank_;                         ///< A slot with each face's closure for a datum of zero.
  std::set<std::byte*> prepared_slots_;  ///< Those that hold such closures, but for their data.
};

}  // namespace halocline
