// What Linux says about the machine and this process's share of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace halocline {

/// The logical processors that this process may run on.
std::vector<int> allowed_processors();

/// How many processors a container or batch system lets this process keep busy, if it sets a limit.
std::optional<double> processor_quota();

/// The host's available memory, capped by any limit of a container or batch system.
double available_host_bytes();

std::string processor_name();

/// Whether the NVIDIA driver's device file exists, even if this program cannot use the GPU.
bool host_has_nvidia_device();

}  // namespace halocline
