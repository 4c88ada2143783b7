// Reads YAML into settings, with limits on its size and depth, and explains the usual mistakes in plain
// words.
#pragma once

#include "io/case/case_request.hpp"
#include "io/case/setting.hpp"

namespace halocline {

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
