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
  /// The host memory that the check needs for a size. It needs no more than that on the device.
  double (*host_bytes)(double first, double second, double third);
  CheckResults (*function)(Workbench& bench, const Index3& size);

  /// The default size if `numbers` is empty, and otherwise the size that they give. If there are too few, the
  /// last is repeated, but a radius keeps its default. Extra numbers are ignored.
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
