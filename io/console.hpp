#pragma once

#include <string>
#include <string_view>

namespace halocline {

/// What a command tells the user. Only the root's console prints, and every line is flushed.
class Console {
 public:
  /// A quiet console gives only warnings and announcements.
  Console(bool prints, bool quiet);
  ~Console() { clear_status(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  /// Whether the output goes to a terminal, where a status line can be shown.
  bool is_terminal() const { return is_terminal_; }

  void say(std::string_view line);

  /// An indented line of a label and its text, in two columns.
  void say(std::string_view label, std::string_view text);

  /// A line that must not be missed. A quiet console prints it too, on standard error.
  void announce(std::string_view line);

  void warn(std::string_view text);

  /// Shows a line on a terminal until the next output replaces it.
  void show_status(std::string_view line);

 private:
  void clear_status();

  bool warns_;
  bool informs_;
  bool is_terminal_;
  bool status_shown_ = false;
};

}  // namespace halocline
