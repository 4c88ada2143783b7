// Prepares a case's text for yaml-cpp: its encoding, its no-break spaces, and quotes that are never closed.
#pragma once

#include <optional>
#include <string>

namespace halocline {

struct YamlText {
  /// UTF-8 without a byte order mark. Outside quotes, no-break spaces have become spaces.
  std::string text;

  /// The first line on which a quote opens and does not close. That can be a valid string of several lines.
  /// But if the closing quote was forgotten, yaml-cpp reads the rest of the file as the string, or reports
  /// an error on a later line.
  std::optional<int> line_of_open_quote;
  bool ends_in_quote = false;
};

/// Takes UTF-8, or UTF-16 with a byte order mark.
YamlText prepare_yaml(const std::string& bytes);

}  // namespace halocline
