#pragma once

#include "core/host_device.hpp"

namespace halocline {

/// What a wall of a computed flow is given: the whole velocity, only that nothing passes, or the pressure.
enum class FlowWallKind : std::uint8_t { velocity, slip, open };

}  // namespace halocline
