#pragma once

#include "core/case.hpp"
#include "io/case/case_request.hpp"

namespace halocline {

/// Reads a case from its text, without opening any file that it names. Throws InputError.
Case parse_case(const std::string& text, const CaseRequest& request);

}  // namespace halocline
