#include "core/halo_description.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>
#include <vector>

namespace halocline {
namespace {

struct PathWords {
  std::string_view name;
  std::string_view manner;
};

PathWords words_for(HaloPath path) {
  switch (path) {
    case HaloPath::messages:
      return {"messages", "as MPI messages"};
    case HaloPath::window:
      return {"window", "through shared memory"};
    case HaloPath::peer:
      return {"peer", "from peer to peer"};
    case HaloPath::device:
      return {"device", "as MPI messages from the device"};
  }
  throw std::logic_error("an unknown halo path");
}

}  // namespace

std::string_view name_of(HaloPath path) { return words_for(path).name; }

std::string route_name(const HaloReport& report) { return report.route ? name_of(*report.route) : "none"; }

std::string path_names(const HaloReport& report) {
  std::vector<std::string_view> names;
  names.reserve(report.bytes.size());
  for (const auto& [path, bytes] : report.bytes) names.push_back(name_of(path));
  return fmt::format("{}", fmt::join(names, " + "));
}

double total_bytes(const HaloReport& report) {
  double total = 0;
  for (const auto& [path, bytes] : report.bytes) total += bytes;
  return total;
}

std::string describe_paths(const HaloReport& report) {
  std::vector<std::string> parts;
  parts.reserve(report.bytes.size());
  for (const auto& [path, bytes] : report.bytes)
    parts.push_back(fmt::format("{} {}", format_share(bytes / total_bytes(report)), words_for(path).manner));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string format_share(double share) {
  if (share > 0 && share < 0.01) return "under 1%";
  if (share > 0.99 && share < 1) return "over 99%";
  return fmt::format("{:.0f}%", 100 * share);
}

}  // namespace halocline
