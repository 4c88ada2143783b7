#include "io/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>

#include "core/errors.hpp"
#include "io/files.hpp"

namespace halocline {
namespace {

std::string quote_for_shell(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=:,./@%").find(static_cast<char>(c)) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

/// Starts the program with no input, and with its output going to `output`.
pid_t spawn(Words words, int output) {
  const auto check = [&](int error) {
    if (error != 0) throw Error(fmt::format("cannot start '{}': {}", words.front(), std::strerror(error)));
  };
  posix_spawn_file_actions_t actions;
  check(posix_spawn_file_actions_init(&actions));
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> release(
      &actions, posix_spawn_file_actions_destroy);
  check(posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0));
  check(posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO));
  check(posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO));

  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  pid_t process = 0;
  check(posix_spawnp(&process, arguments.front(), &actions, nullptr, arguments.data(), environ));
  return process;
}

int wait_for(pid_t process) {
  int status = 0;
  while (waitpid(process, &status, 0) < 0) {
    if (errno != EINTR) throw Error(fmt::format("cannot wait for a program: {}", std::strerror(errno)));
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

Words split_words(const std::string& text) {
  Words words;
  bool in_word = false;
  std::optional<char> quote;
  for (const char c : text) {
    if (!quote && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == quote) {
      quote.reset();
    } else if (!quote && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  if (quote) throw InputError(fmt::format("a quote is not closed in: {}", text));
  return words;
}

std::string format_command(const Words& words) {
  Words quoted(words.size());
  std::ranges::transform(words, quoted.begin(), quote_for_shell);
  return fmt::format("{}", fmt::join(quoted, " "));
}

ProcessResult run_process(const Words& words) {
  // The output goes to a file in memory. Reading a pipe to its end would also wait for any daemons that a
  // launcher leaves behind, since they keep it open.
  const std::unique_ptr<FILE, int (*)(FILE*)> output(fdopen(memfd_create("output", MFD_CLOEXEC), "a"),
                                                     fclose);
  if (!output) throw Error(fmt::format("cannot capture a program's output: {}", std::strerror(errno)));
  const int status = wait_for(spawn(words, fileno(output.get())));
  return {.status = status, .output = read_file(fmt::format("/proc/self/fd/{}", fileno(output.get())))};
}

std::filesystem::path own_executable() { return std::filesystem::canonical("/proc/self/exe"); }

}  // namespace halocline
