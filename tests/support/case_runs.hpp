// Small cases of each kind of physics, and a way to run them within a test.
#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "core/case.hpp"
#include "kernels/elliptic/elliptic_kernels.hpp"
#include "kernels/transport/transport_kernels.hpp"
#include "mpi/communicator.hpp"

namespace halocline::test {

using Overrides = std::vector<std::string>;

inline const Overrides x_walls{"boundaries.x_min={value: 2 + sin(90*t + 5*y)}",
                               "boundaries.x_max={transfer: 3 + y + t, ambient: -1}"};
inline const Overrides y_walls{"boundaries.y_min=[{where: x < 0.4, value: x}, {flux: 0.1*cos(70*t)}]",
                               "boundaries.y_max={flux: -0.2}"};
inline const Overrides pulsed_walls{
    "boundaries.x_min=[{where: 'mod(20*sqrt(t) + floor(3*y), 7) < 1', value: 2}, {total_flux: y}]",
    "boundaries.x_max={total_flux: 'sin(9*sqrt(t)) > y'}"};
inline const Overrides z_walls{"boundaries.z_min={value: x - y + t}",
                               "boundaries.z_max={transfer: 2, ambient: x}"};
inline const Overrides medium{"physics.conductivity=0.02*random(2)*(random(3) > 0.1)",
                              "physics.heat_capacity=1 + random(4)", "physics.source=x", "physics.decay=y"};
inline const Overrides uniform_medium{"physics.conductivity=0.03", "physics.heat_capacity=2",
                                      "physics.source=3", "physics.decay=0.5"};
inline const Overrides stretched{"grid.edges={x: 1.3*s^1.2 - 0.2, y: s + 0.1*sin(2*pi*s)}"};
inline const Overrides axisymmetric{"grid.geometry=axisymmetric", "grid.origin=[0, 0]",
                                    "boundaries.x_max={transfer: 3 + y + t, ambient: -1}"};
/// Materials in contact, and voids with each kind of surface. The gap leaves slivers at the edge of the grid.
inline const Overrides parts{
    "materials.pipe={where: 'hypot(x - 0.7, y - 0.3) < 0.17', void: true, surface: {value: 1 + x}}",
    "materials.gap={where: x + y/2 > 1.5 or (x < 0.3 and y < 0.012), void: true}",
    "materials.gap.surface=[{where: y > 0.9, flux: 0.3}, {flux: 0.1, transfer: 40, ambient: y}]",
    "materials.core={where: 'hypot(x - 0.3, y - 0.6) < 0.3', conductivity: 0.08, heat_capacity: 3, power: 2}",
    "materials.base={where: y < 0.47 + 0.2*random(5), conductivity: 0.003 + x^2/50, heat_capacity: 0.2}",
    "contacts=[{between: [core, base], resistance: 0.7}]",
    "output.probes.on_pipe=[0.7, 0.47]"};
inline const Overrides changing_surface{"materials.pipe.surface.value=sin(90*t + 5*x)",
                                        "materials.gap.surface={transfer: 9*(t > x/1000), ambient: y}"};
inline const Overrides parts_in_cube{"materials.pipe.where=hypot(hypot(x - 0.7, y - 0.3), z - 0.1) < 0.27",
                                     "grid.edges.z=0.9*s^0.8", "output.probes.on_pipe=[0.7, 0.57, 0.1]"};
inline const Overrides long_steps{"time.scheme=rkl2", "time.dt=0.9", "time.steps=2"};
inline const Overrides controlled_steps{"time.scheme=rkl2", "time.tolerance=0.03", "time.steps=5"};
inline const Overrides swirl{"physics.velocity=[sin(7*y) + x/3, cos(5*x)]", "time.steps=3"};
inline const Overrides cube{
    "grid.cells=[17, 14, 13]",     "grid.size=[1.3, 1, 0.9]",
    "grid.origin=[-0.2, 0, 0]",    "time.steps=7",
    "initial=random(1) + x*y - z", "output.probes={inside: [0.31, 0.77, 0.4], corner: [1.1, 0, 0.9]}"};
inline const Overrides swirl_in_cube{"physics.velocity=[sin(7*y), cos(5*z), x - 0.5]", "time.steps=2"};

Overrides join(std::initializer_list<Overrides> lists);

/// Periodic diffusion on 53 x 38 cells, one step at a time, with these changes.
Case case_of(const Overrides& overrides, Precision precision);

using KernelSet = std::set<TransportKernel>;

/// The checksum, the time, and a row of the history.
using Fingerprint = std::tuple<std::uint64_t, double, std::vector<double>>;

struct CaseRun {
  Fingerprint fingerprint;
  KernelSet kernels;  ///< Those that ran on this rank.
  HaloReport halos;
  int phases = 0;  ///< In each round.
  elliptic::EllipticKernels::Use solver_use{};
  bool has_fused_formula = false;
};

/// Runs a case to its end.
CaseRun run_case(Backend& backend, const Communicator& communicator, const Case& setup);

/// What a case must give, from one CPU rank.
Fingerprint reference_of(const Communicator& world, const Case& setup);

}  // namespace halocline::test
