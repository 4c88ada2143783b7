#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/run_settings.hpp"
#include "kernels/backend.hpp"
#include "mpi/communicator.hpp"
#include "mpi/route_variants.hpp"

namespace halocline {

/// A square or a cube of cells for each rank.
struct BenchBlock {
  Index size = 0;
  int dimensions = 2;
  Precision precision = Precision::float64;

  Index3 cells() const { return {size, size, dimensions == 3 ? size : 1}; }
};

/// The speed of a block whose halos take one route.
struct RouteSpeed {
  RouteVariant variant;
  std::optional<std::string> why_skipped{};  ///< If set, the figures are zero.
  HaloReport report{};
  double halo_rate = 0;         ///< Fused steps, with halos on all sides.
  double exchange_seconds = 0;  ///< One exchange of those halos, with no computing beside it.
  double exchange_bytes = 0;    ///< What a rank sends in it.
};

/// Rates are cell updates per second of the slowest rank.
struct BlockSpeed {
  BenchBlock block;
  double copy_rate = 0;   ///< A plain memory copy, which bounds `plain_rate`.
  double plain_rate = 0;  ///< One step per pass, without halos.
  double tuned_rate = 0;  ///< Fused steps, without halos.
  int depth = 0;
  std::vector<RouteSpeed> routes{};  ///< For each of `route_variants`.

  /// A case's default route, which is never skipped.
  const RouteSpeed& staged() const { return routes.front(); }
};

/// Collective. Measures each figure for about `seconds`, on a random field with dx != dy. Halos go to the
/// other ranks along an axis that has any, and otherwise to the rank itself.
BlockSpeed measure_block(Backend& backend, const Communicator& communicator, const BenchBlock& block,
                         double seconds);

}  // namespace halocline
