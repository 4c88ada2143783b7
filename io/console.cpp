#include "io/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "mpi/launch.hpp"

namespace halocline {
namespace {

constexpr std::string_view erase_line = "\r\x1B[K";

/// The terminal's width, or 80 if it does not report one.
std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// mpirun gives its ranks a terminal even when its own output goes to a file. Under a launcher, this
/// therefore looks at the output of the parent process, which is the launcher.
bool output_is_terminal() {
  const char* kind = std::getenv("TERM");
  if (isatty(STDOUT_FILENO) == 0 || (kind != nullptr && std::string_view(kind) == "dumb")) return false;
  if (!started_by_launcher()) return true;
  std::error_code ignored;
  const std::string target =
      std::filesystem::read_symlink(fmt::format("/proc/{}/fd/1", getppid()), ignored).string();
  return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
}

}  // namespace

Console::Console(bool prints, bool quiet)
    : warns_(prints), informs_(prints && !quiet), is_terminal_(informs_ && output_is_terminal()) {}

void Console::say(std::string_view line) {
  if (!informs_) return;
  clear_status();
  std::cout << line << std::endl;
}

void Console::say(std::string_view label, std::string_view text) {
  say(fmt::format("  {:<9}{}", label, text));
}

void Console::announce(std::string_view line) {
  if (informs_) {
    say(line);
  } else if (warns_) {
    std::cerr << fmt::format("{}\n", line);
  }
}

void Console::warn(std::string_view text) {
  if (!warns_) return;
  clear_status();
  std::cerr << fmt::format("warning: {}\n", text);
}

void Console::show_status(std::string_view line) {
  if (!is_terminal_) return;
  std::cout << erase_line << line.substr(0, terminal_columns() - 1) << std::flush;
  status_shown_ = true;
}

void Console::clear_status() {
  if (status_shown_) std::cout << erase_line << std::flush;
  status_shown_ = false;
}

}  // namespace halocline
