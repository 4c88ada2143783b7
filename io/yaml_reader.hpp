// Reads YAML into settings, within bounds, and with plain words for the usual mistakes.
#pragma once

#include "io/setting.hpp"

namespace halocline {

inline constexpr std::size_t max_case_bytes = 1 << 20;
inline constexpr int max_nesting = 32;

struct YamlFault {
  int line;
  std::string problem;
};

/// Parses one document, with aliases expanded and merges applied. Throws YamlFault.
Setting parse_document(const std::string& bytes);

/// The same for a case file. Throws InputError "FILE:LINE: ...".
Setting parse_yaml(const std::string& text, const std::string& file_name);

}  // namespace halocline
