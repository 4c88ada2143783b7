#include "io/case/yaml_text.hpp"

#include <algorithm>

#include "io/text_encoding.hpp"

namespace halocline {
namespace {

class QuoteScanner {
 public:
  explicit QuoteScanner(std::string_view text) : rest_(text) {}

  YamlText scan() {
    while (!rest_.empty()) {
      const char next = rest_.front();
      if (rest_.starts_with(no_break_space)) {
        rest_.remove_prefix(no_break_space.size());
        result_.text += ' ';
      } else if (next == '#' && follows_space()) {
        take(rest_.find_first_of("\r\n"));
      } else if ((next == '"' || next == '\'') && starts_value()) {
        take_quoted(next);
      } else {
        if (next == '[' || next == '{') ++flow_depth_;
        if ((next == ']' || next == '}') && flow_depth_ > 0) --flow_depth_;
        take(1);
      }
    }
    return result_;
  }

 private:
  static constexpr std::string_view no_break_space = "\u00A0";

  void take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    for (const char letter : taken) line_ += letter == '\n' ? 1 : 0;
    result_.text += taken;
    rest_.remove_prefix(taken.size());
  }

  bool follows_space() const {
    return result_.text.empty() ||
           std::string_view(" \t\r\n").find(result_.text.back()) != std::string_view::npos;
  }

  /// Whether a YAML value may start here. Anywhere else a quote is an ordinary character, as in "Fick's".
  bool starts_value() const {
    const std::size_t last = result_.text.find_last_not_of(" \t");
    if (last == std::string::npos || result_.text[last] == '\n') return true;
    const char before = result_.text[last];
    if (flow_depth_ > 0) return std::string_view("[{,:").find(before) != std::string_view::npos;
    const std::size_t line_start = result_.text.rfind('\n') + 1;
    return follows_space() &&
           (before == ':' || result_.text.find_first_not_of(" -", line_start) == std::string::npos);
  }

  void take_quoted(char quote) {
    const int first_line = line_;
    std::size_t end = 1;
    while (end < rest_.size()) {
      const bool escape = quote == '"' ? rest_[end] == '\\' : rest_.substr(end, 2) == "''";
      if (!escape && rest_[end] == quote) break;
      end += escape ? 2 : 1;
    }
    result_.ends_in_quote = end >= rest_.size();
    take(end + 1);
    if (!result_.line_of_open_quote && (result_.ends_in_quote || line_ > first_line))
      result_.line_of_open_quote = first_line;
  }

  std::string_view rest_;
  YamlText result_;
  int line_ = 1;
  int flow_depth_ = 0;
};

}  // namespace

YamlText prepare_yaml(const std::string& bytes) {
  std::string text = decode_text(bytes);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return QuoteScanner(text).scan();
}

}  // namespace halocline
