// What to tell the user of a run that has spent much of its time waiting for halos.
#pragma once

#include <string>
#include <vector>

#include "core/run_settings.hpp"

namespace halocline {

/// The stepping of a run since it was last started, and the part of that which it waited for halos.
struct HaloWait {
  double stepping_seconds = 0;
  double waiting_seconds = 0;

  double share() const { return waiting_seconds / stepping_seconds; }

  /// False for a run too short to judge.
  bool is_long() const { return stepping_seconds >= 1 && share() >= 0.25; }
};

/// How the run was set up.
struct HaloCircumstances {
  ComputeSettings compute{};
  HaloReport report{};
  int ranks = 1;
  bool on_gpu = false;
  bool shares_cards = false;
  bool shares_cores = false;
  bool mpi_is_cuda_aware = false;
  int fused_steps = 1;              ///< As in effect, which may be fewer than `compute` allows.
  std::string automatic_blocks{};   ///< What `decomposition: auto` would give, such as "2 x 4".
  double automatic_halo_ratio = 1;  ///< The halo cells of those blocks over those of the run's.
};

/// What would shorten a long wait, the most promising first. Empty only if the run has no halos.
std::vector<std::string> halo_advice(const HaloCircumstances& run);

}  // namespace halocline
