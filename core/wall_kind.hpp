#pragma once

namespace halocline {

/// The condition at a wall: Dirichlet, Neumann, Robin, or a given sum of the diffused and the carried flux.
enum class WallKind { value, flux, transfer, total_flux };

}  // namespace halocline
