// Helpers for implementing Plan::require_same_problem. Each throws an InputError that names the key.
#pragma once

#include <fmt/format.h>

#include "core/run_settings.hpp"

namespace halocline {

[[noreturn]] void refuse_to_resume(const RunSettings& setup, const std::string& key,
                                   const std::string& difference);

template <class Value>
void require_same(const RunSettings& setup, const std::string& key, const Value& before, const Value& now) {
  if (before != now) refuse_to_resume(setup, key, fmt::format("this was {} and is now {}", before, now));
}

/// Compares the tables, the grid, its walled axes, the precision, the probes, and the places of slices and
/// lines.
void require_same_settings(const RunSettings& setup, const RunSettings& before);

}  // namespace halocline
