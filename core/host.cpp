#include "core/host.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>
#include <numeric>
#include <regex>
#include <thread>

namespace halocline {
namespace {

namespace fs = std::filesystem;

/// The first group that `pattern` captures, on the first line of a file that it matches.
std::optional<std::string> find_in_file(const fs::path& file, const std::string& pattern) {
  const std::regex wanted(pattern);
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (std::smatch match; std::regex_match(line, match, wanted)) return match.str(1);
  }
  return {};
}

/// The number that a file starts with. A control group without a limit has "max" or -1 there.
std::optional<double> limit_in(const fs::path& file) {
  double limit = 0;
  return std::ifstream(file) >> limit && limit >= 0 ? std::optional(limit) : std::nullopt;
}

/// The folders of this process's control group and its ancestors, each of which may set limits. Version 2 has
/// one tree of groups, and version 1 a tree for each controller. A machine may have both.
std::vector<fs::path> control_groups(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> groups;
  const auto add_tree = [&](const fs::path& top, const std::string& pattern) {
    groups.push_back(top);
    const fs::path own = find_in_file(root / "proc/self/cgroup", pattern).value_or("");
    for (const fs::path& part : own.relative_path()) groups.push_back(groups.back() / part);
  };
  add_tree(root / "sys/fs/cgroup", "0::(.*)");
  add_tree(root / "sys/fs/cgroup" / controller, R"(\d+:(?:[^:]*,)?)" + controller + "(?:,[^:]*)?:(.*)");
  return groups;
}

std::optional<double> processor_quota_of(const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (std::ifstream(group / "cpu.max") >> quota >> period) return quota / period;
  const std::optional<double> old_quota = limit_in(group / "cpu.cfs_quota_us");
  const std::optional<double> old_period = limit_in(group / "cpu.cfs_period_us");
  return old_quota && old_period ? std::optional(*old_quota / *old_period) : std::nullopt;
}

struct ArmCore {
  std::string_view implementer;
  std::string_view part;
  std::string_view name;
};

/// The cores of common servers. On arm64, Linux gives only these numbers.
constexpr std::array<ArmCore, 7> arm_cores{{{"0x41", "0xd0c", "Arm Neoverse N1"},
                                            {"0x41", "0xd40", "Arm Neoverse V1"},
                                            {"0x41", "0xd49", "Arm Neoverse N2"},
                                            {"0x41", "0xd4f", "Arm Neoverse V2"},
                                            {"0x41", "0xd84", "Arm Neoverse V3"},
                                            {"0x41", "0xd8e", "Arm Neoverse N3"},
                                            {"0x46", "0x001", "Fujitsu A64FX"}}};

std::string name_arm_core(const std::string& implementer, const std::string& part) {
  for (const ArmCore& core : arm_cores) {
    if (core.implementer == implementer && core.part == part) return std::string(core.name);
  }
  return "Arm core " + part + " of implementer " + implementer;
}

}  // namespace

std::vector<int> allowed_processors() {
  std::vector<int> processors;
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) != 0) {
    processors.resize(std::max(std::thread::hardware_concurrency(), 1U));
    std::iota(processors.begin(), processors.end(), 0);
    return processors;
  }
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (CPU_ISSET(processor, &mask)) processors.push_back(processor);
  }
  return processors;
}

std::optional<double> processor_quota(const fs::path& root) {
  std::optional<double> least;
  for (const fs::path& group : control_groups(root, "cpu")) {
    if (const std::optional<double> quota = processor_quota_of(group))
      least = std::min(least.value_or(*quota), *quota);
  }
  return least;
}

double available_host_bytes(const fs::path& root) {
  const auto kibibytes = find_in_file(root / "proc/meminfo", R"(MemAvailable:\s*(\d+) kB)");
  double bytes = kibibytes ? 1024 * std::stod(*kibibytes) : std::numeric_limits<double>::infinity();
  for (const fs::path& group : control_groups(root, "memory")) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"})
      bytes = std::min(bytes, limit_in(group / file).value_or(bytes));
  }
  return bytes;
}

std::string processor_name(const fs::path& root) {
  const auto value_of = [&](const std::string& key) {
    return find_in_file(root / "proc/cpuinfo", key + R"(\s*: (.+))");
  };
  // POWER names its processor under "cpu".
  if (const auto name = value_of("(?:model name|cpu)")) return *name;
  const std::optional<std::string> implementer = value_of("CPU implementer");
  const std::optional<std::string> part = value_of("CPU part");
  return implementer && part ? name_arm_core(*implementer, *part) : "unknown processor";
}

bool host_has_nvidia_device() {
  std::error_code ignored;
  return fs::exists("/dev/nvidiactl", ignored);
}

std::optional<int> number_in_environment(const char* variable) {
  const char* text = std::getenv(variable);
  int number = 0;
  if (text == nullptr || std::from_chars(text, text + std::strlen(text), number).ec != std::errc()) return {};
  return number;
}

}  // namespace halocline
