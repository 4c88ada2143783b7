#pragma once

#include "core/case.hpp"
#include "io/case/case_request.hpp"

namespace halocline {

/// Reads a case from its text, with the files of its tables, but not those of its fields. Throws InputError.
Case parse_case(const std::string& text, const CaseRequest& request);

}  // namespace halocline
