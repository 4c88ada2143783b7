#pragma once

namespace halocline {

/// The condition at a wall: Dirichlet, Neumann, Robin, a given sum of the diffused and the carried flux, or a
/// flux that adds to a transfer.
enum class WallKind { value, flux, transfer, total_flux, flux_and_transfer };

constexpr bool has_transfer(WallKind kind) {
  return kind == WallKind::transfer || kind == WallKind::flux_and_transfer;
}

/// Whether the datum of such a wall is a value of u that the field relaxes towards, rather than a flux.
constexpr bool has_target_value(WallKind kind) {
  return kind == WallKind::value || kind == WallKind::transfer;
}

}  // namespace halocline
