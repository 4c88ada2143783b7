#pragma once

#include "core/halo_route.hpp"
#include "core/index.hpp"

namespace halocline {

/// The parts of a round, which can be timed apart.
struct RoundParts {
  bool exchange = true;
  bool interior = true;  ///< The cells that can advance while the halos travel.
  bool rim = true;       ///< The rest, which must wait for them.
};

/// Runs a model's rounds on synthetic data, to time them on a block of any size.
class Trial {
 public:
  virtual ~Trial() = default;

  virtual int stages_per_round() const = 0;

  /// The layers of cells that an exchange sends to each neighbour, summed over its fields.
  virtual int halo_layers() const = 0;

  /// How many such exchanges send as much as a round does.
  virtual double exchanges_per_round() const { return 1; }

  virtual HaloReport halo_report() const = 0;

  /// Collective. Does the work of some rounds in a row, or some of it. The first round may take longer than
  /// the others, whose halos can leave before the round before them has ended.
  virtual void rehearse(const RoundParts& parts, Index rounds) = 0;
};

}  // namespace halocline
