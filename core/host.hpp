// What Linux says about the machine and this process's share of it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace halocline {

/// The logical processors that this process may run on.
std::vector<int> allowed_processors();

// In the next three functions, `root` is the folder that holds `proc` and `sys`.

/// How many processors a container or batch system lets this process keep busy, if it sets a limit.
std::optional<double> processor_quota(const std::filesystem::path& root = "/");

/// The host's available memory, capped by any limit of a container or batch system.
double available_host_bytes(const std::filesystem::path& root = "/");

std::string processor_name(const std::filesystem::path& root = "/");

/// Whether the NVIDIA driver's device file exists, even if this program cannot use the GPU.
bool host_has_nvidia_device();

/// The whole number that an environment variable starts with, if it is set and starts with one.
std::optional<int> number_in_environment(const char* variable);

}  // namespace halocline
