// The words for what a HaloReport holds.
#pragma once

#include <string>
#include <string_view>

#include "core/halo_route.hpp"

namespace halocline {

/// "messages", "window", "peer" or "device".
std::string_view name_of(HaloPath path);

/// "host", "peer" or "device", and "none" without halos.
std::string route_name(const HaloReport& report);

/// The names of the paths in use, such as "messages + window".
std::string path_names(const HaloReport& report);

double total_bytes(const HaloReport& report);

/// Such as "25% as MPI messages, 75% through shared memory".
std::string describe_paths(const HaloReport& report);

/// A share between 0 and 1 in whole per cent. Only none is "0%", and only all is "100%".
std::string format_share(double share);

}  // namespace halocline
