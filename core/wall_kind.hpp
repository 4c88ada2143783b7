#pragma once

namespace halocline {

/// The condition at a wall: Dirichlet, Neumann or Robin.
enum class WallKind { value, flux, transfer };

}  // namespace halocline
