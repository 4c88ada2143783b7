// Whether two cases pose the same transport problem. Values are compared, not their spelling.
#pragma once

#include "core/case.hpp"
#include "io/output/run_record.hpp"

namespace halocline {

/// Parses the text that the run in a case's folder has left.
Case parse_earlier_case(const Case& setup, const std::string& text);

/// Throws InputError unless both have the same settings and scheme, and solve for the same fields.
void require_same_kind_of_run(const Case& setup, const Case& before);

/// Whether a run that stopped as steady stands: `until_steady` must be no stricter now. If the case's data
/// change in time, the end must be the same too, since the test looks at them up to the end.
bool accepts_earlier_stop(const Case& setup, const Case& before, bool data_change);

/// Throws InputError unless both are the same expression, or both are files and `same_checksum`.
void require_same_input(const Case& setup, const FieldInput& before, const FieldInput& now,
                        bool same_checksum);

/// Throws an InputError that names the first difference in the medium, the flow, the walls, the initial field
/// or the exact solution. A file may have moved, as long as its checksum is the same.
void require_same_physics(const Case& setup, const InputChecksums& inputs, const Case& before,
                          const InputChecksums& inputs_before);

}  // namespace halocline
