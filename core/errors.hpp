#pragma once

#include <stdexcept>
#include <string>

namespace halocline {

enum class ExitCode {
  done = 0,
  failed = 1,
  bad_input = 2,
  diverged = 3,
  interrupted = 75,
};

/// A failure whose message gives the user its cause and, where there is one, the fix.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, ExitCode code = ExitCode::failed)
      : std::runtime_error(message), code_(code) {}

  ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

/// A bad command line or case.
class InputError : public Error {
 public:
  explicit InputError(const std::string& message) : Error(message, ExitCode::bad_input) {}
};

}  // namespace halocline
