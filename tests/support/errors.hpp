#pragma once

#include <gmock/gmock.h>

#include <string>

#include "core/errors.hpp"

namespace halocline::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

/// The message with which `action` refuses its input.
template <class Action>
std::string refusal_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code() == ExitCode::bad_input ? error.what() : "(failed, but not as bad input)";
  }
  return "(accepted)";
}

}  // namespace halocline::test
