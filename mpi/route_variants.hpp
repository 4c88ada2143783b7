// The ways to exchange halos that `bench` and `verify` try, one after another.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "core/halo_route.hpp"
#include "kernels/backend.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

struct RouteVariant {
  std::string_view name;
  HaloRoute route = HaloRoute::host;
  bool shared_memory = true;
};

/// The first is a case's default.
inline constexpr std::array<RouteVariant, 4> route_variants{{{"host", HaloRoute::host, true},
                                                             {"host-mpi", HaloRoute::host, false},
                                                             {"peer", HaloRoute::peer, true},
                                                             {"device", HaloRoute::device, true}}};

/// Collective. Why a variant must not even be tried, if there is a reason.
std::optional<std::string> why_impossible(const RouteVariant& variant, const Backend& backend,
                                          const Communicator& communicator);

/// Why an exchange that was made for a variant sends nothing that way, if it does not.
std::optional<std::string> why_not_taken(const RouteVariant& variant, const HaloReport& report);

}  // namespace halocline
