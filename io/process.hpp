// Runs other programs, always from a list of arguments and never through a shell.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace halocline {

using Words = std::vector<std::string>;

/// Splits at white space outside single or double quotes. Throws InputError at an unclosed quote.
Words split_words(const std::string& text);

/// The words as one command line, quoted for a shell.
std::string format_command(const Words& words);

struct ProcessResult {
  int status = 0;      ///< The exit code, or 128 plus the signal that ended it.
  std::string output;  ///< Standard output and standard error.
};

/// Runs a program to its end. Throws Error if it cannot be started.
ProcessResult run_process(const Words& words);

std::filesystem::path own_executable();

}  // namespace halocline
