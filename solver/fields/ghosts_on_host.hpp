#pragma once

#include "solver/fields/subdomain.hpp"

namespace halocline {

/// Collective. A field's values in this rank's block, and in so many layers around that along the axes that
/// have halos. They end at walls.
HostField download_with_ghosts(Subdomain& subdomain, const FieldView& field, Index layers);

}  // namespace halocline
