#include "core/host.hpp"

#include <sched.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <numeric>
#include <thread>

namespace halocline {
namespace {

namespace fs = std::filesystem;

/// What follows `prefix` on the first line of a file that starts with it.
std::optional<std::string> text_after(const fs::path& file, std::string_view prefix) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(prefix)) return line.substr(prefix.size());
  }
  return {};
}

/// This process's control group (version 2) and its ancestors, each of which may set limits.
std::vector<fs::path> control_groups() {
  std::vector<fs::path> groups{"/sys/fs/cgroup"};
  for (const fs::path& part : fs::path(text_after("/proc/self/cgroup", "0::").value_or("")).relative_path()) {
    groups.push_back(groups.back() / part);
  }
  return groups;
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

std::optional<double> processor_quota() {
  std::optional<double> least;
  for (const fs::path& group : control_groups()) {
    double quota = 0;
    double period = 0;
    if (std::ifstream(group / "cpu.max") >> quota >> period)
      least = std::min(least.value_or(quota / period), quota / period);
  }
  return least;
}

double available_host_bytes() {
  const std::optional<std::string> kibibytes = text_after("/proc/meminfo", "MemAvailable:");
  double bytes =
      kibibytes ? 1024 * std::strtod(kibibytes->c_str(), nullptr) : std::numeric_limits<double>::infinity();
  for (const fs::path& group : control_groups()) {
    double limit = 0;
    if (std::ifstream(group / "memory.max") >> limit) bytes = std::min(bytes, limit);
  }
  return bytes;
}

std::string processor_name() {
  return text_after("/proc/cpuinfo", "model name\t: ").value_or("unknown processor");
}

bool host_has_nvidia_device() {
  std::error_code ignored;
  return fs::exists("/dev/nvidiactl", ignored);
}

}  // namespace halocline
