#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <string_view>

namespace halocline::shapes {

/// Splits a stream of any length into words in lower case. Spaces and control characters separate them.
class WordReader {
 public:
  explicit WordReader(std::istream& stream) : stream_(stream) { advance(); }

  /// Empty at the end of the stream. A very long word is cut short, and ends with "...".
  std::string_view word() const { return word_; }

  /// The line of the word, or of the last word at the end. Lines count from 1, and end with LF, CRLF or CR.
  std::int64_t line() const { return word_line_; }

  void advance();

 private:
  bool refill();

  std::istream& stream_;
  std::string buffer_;
  std::size_t position_ = 0;
  char previous_ = '\0';
  std::int64_t line_ = 1;
  std::string word_;
  std::int64_t word_line_ = 1;
};

}  // namespace halocline::shapes
