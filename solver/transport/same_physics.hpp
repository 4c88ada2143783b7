// Whether two cases pose the same transport problem. Values are compared, not their spelling.
#pragma once

#include "core/case.hpp"
#include "io/output/run_record.hpp"

namespace halocline {

/// Throws an InputError that names the first difference in the medium, the flow, the walls, the initial field
/// or the exact solution. A file may have moved, as long as its checksum is the same.
void require_same_physics(const Case& setup, const InputChecksums& inputs, const Case& before,
                          const InputChecksums& inputs_before);

}  // namespace halocline
