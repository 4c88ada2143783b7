// The checks. Each compares the device with a host reference that shares no code with the kernels.
// `stencil` also compares fused with single steps on the device.
#pragma once

#include "verification/result.hpp"
#include "verification/workbench.hpp"

namespace halocline {

CheckResults check_vector_add(Workbench& bench, const Index3& size);
CheckResults check_matmul(Workbench& bench, const Index3& size);
CheckResults check_distance(Workbench& bench, const Index3& size);
CheckResults check_greyscale(Workbench& bench, const Index3& size);
CheckResults check_blur(Workbench& bench, const Index3& size);
CheckResults check_transfer(Workbench& bench, const Index3& size);
CheckResults check_stencil(Workbench& bench, const Index3& size);
CheckResults check_multigrid(Workbench& bench, const Index3& size);
CheckResults check_flow(Workbench& bench, const Index3& size);

/// Collective.
CheckResults check_halo(Workbench& bench, const Index3& size);

}  // namespace halocline
