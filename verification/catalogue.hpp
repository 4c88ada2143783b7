#pragma once

#include <span>
#include <string_view>

#include "verification/result.hpp"
#include "verification/workbench.hpp"

namespace halocline {

struct Check {
  std::string_view name;
  std::string_view description;
  std::vector<std::string_view> size_names;
  Index3 gpu_size;
  Index3 cpu_size;
  double (*host_bytes)(double first, double second, double third);  ///< The device needs no more.
  CheckResults (*function)(Workbench& bench, const Index3& size);

  /// The default size, or the one that the user's numbers give. The last number also stands for those that
  /// are left out, though not for a radius, and numbers that a check has no use for are ignored.
  Index3 size_for(const std::vector<Index>& numbers, bool on_gpu) const;

  std::string describe(const Index3& size) const;
  double bytes(const Index3& size) const;

  /// Collective.
  CheckResults run(Workbench& bench, const Index3& size) const;
};

std::span<const Check> all_checks();

/// Throws InputError.
const Check& find_check(const std::string& name);

}  // namespace halocline
