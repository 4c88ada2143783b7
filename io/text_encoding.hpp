#pragma once

#include <string>

namespace halocline {

/// Turns UTF-8, or UTF-16 with a byte order mark, into UTF-8 without one. Other bytes stay as they are.
std::string decode_text(std::string bytes);

}  // namespace halocline
