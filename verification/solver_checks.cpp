// The checks of the solver's own exchange and kernels.
#include <fmt/format.h>

#include <numbers>

#include "solver/transport/transport_trial.hpp"
#include "verification/checks.hpp"

namespace halocline {
namespace {

/// Two passes of the greatest depth, and a shorter one.
constexpr int checked_steps = 2 * max_fused_steps + 3;

template <class Real>
void upload_box(Workbench& bench, const std::vector<Real>& values, const FieldView& field, const Box& box) {
  const auto packed = bench.upload(values);
  bench.backend().fields().copy_box({FieldView::packed(packed.data(), box, field.precision), field, box});
  bench.backend().wait();
}

template <class Real>
std::vector<Real> download_box(Workbench& bench, const FieldView& field, const Box& box) {
  const auto packed = bench.allocate<Real>(box.volume());
  bench.backend().fields().copy_box({field, FieldView::packed(packed.data(), box, field.precision), box});
  return bench.download(packed);
}

/// A pseudo-random value for each cell of a box of a periodic grid. It depends only on the cell's global
/// position, so a rank can compute what its neighbours should send.
std::vector<double> labels_of(const Box& box, const Index3& cells) {
  std::vector<double> labels;
  for (Index y = box.lower[1]; y < box.upper[1]; ++y) {
    for (Index x = box.lower[0]; x < box.upper[0]; ++x)
      labels.push_back(1 + uniform_random(1, wrap(y, cells[1]) * cells[0] + wrap(x, cells[0])));
  }
  return labels;
}

/// Advances `values` by `checked_steps` steps on this rank alone, and returns the result. Sets `rate` to the
/// measured speed, in Gcell/s.
template <class Real>
std::vector<Real> step_alone(Workbench& bench, const std::vector<Real>& values, const Index3& cells,
                             const ComputeSettings& settings, double& rate) {
  const HaloLayout layout(Decomposition(cells, {1, 1, 1}), false);
  Subdomain subdomain(bench.backend(), bench.alone(), grid_of(layout), layout, settings.precision);
  TransportTrial trial(subdomain, settings);
  upload_box(bench, values, trial.field(), subdomain.owned());
  trial.advance(checked_steps);
  rate = bench.rate(static_cast<double>(product(cells) * trial.stages_per_round()),
                    [&] { trial.rehearse({}, 1); });
  return download_box<Real>(bench, trial.field(), subdomain.owned());
}

template <class Real>
CheckResult compare_with_plain(Workbench& bench, const Index3& cells, ComputeSettings settings) {
  CheckResult result{.variant = fmt::format("{}, against plain", name_of(settings.precision)),
                     .unit = "Gcell/s",
                     .yardstick = "plain"};
  const auto initial = bench.random<Real>(product(cells));
  const auto tuned = step_alone(bench, initial, cells, settings, result.rate);
  settings.fused_steps = 1;
  const auto plain = step_alone(bench, initial, cells, settings, result.yardstick_rate);
  result.error = largest_error(product(cells), [&](Index i) { return tuned[i] - plain[i]; });
  return result;
}

/// Compares with the exact decay of a discrete Fourier mode. A step multiplies it by 1 - 4 sum r sin^2(pi m /
/// n), summed over the axes, where r is the diffusion number and the mode has m periods in n cells.
template <class Real>
CheckResult compare_with_decay(Workbench& bench, const Index3& cells, const ComputeSettings& settings) {
  std::array<std::vector<double>, 2> waves;
  double factor = 1;
  for (int axis = 0; axis < 2; ++axis) {
    const Index periods = divide_up(cells[axis], 40);
    const double turn = 2 * std::numbers::pi / static_cast<double>(cells[axis]);
    for (Index i = 0; i < cells[axis]; ++i)
      waves[axis].push_back(std::cos(turn * static_cast<double>(periods * i % cells[axis]) + 0.3));
    factor -=
        4 * TransportTrial::numbers[axis] * std::pow(std::sin(turn * static_cast<double>(periods) / 2), 2);
  }
  const auto mode = [&](Index i) { return waves[0][i % cells[0]] * waves[1][i / cells[0]]; };
  std::vector<Real> initial(product(cells));
  for (Index i = 0; i < product(cells); ++i) initial[i] = static_cast<Real>(mode(i));

  // No step amplifies an error, and each adds a few roundings of values below 1.
  CheckResult result{.variant = fmt::format("{}, exact decay", name_of(settings.precision)),
                     .tolerance = 4 * checked_steps * unit_round_off<Real>,
                     .unit = "Gcell/s"};
  const auto stepped = step_alone(bench, initial, cells, settings, result.rate);
  const double decay = std::pow(factor, checked_steps);
  result.error = largest_error(product(cells), [&](Index i) { return stepped[i] - decay * mode(i); });
  return result;
}

}  // namespace

CheckResults check_halo(Workbench& bench, const Index3& size) {
  const Communicator& world = bench.world();
  const HaloLayout layout = layout_of_equal_blocks({size[0], size[1], 1}, world.size());
  const Index3& cells = layout.decomposition().cells();
  const int depth = layout.fitting_depth(max_fused_steps);
  const Box owned = layout.decomposition().owned(world.rank());
  const Field field(bench.backend(), layout.stored(world.rank(), depth), Precision::float64);
  const FieldView& view = field.view();
  upload_box(bench, labels_of(owned, cells), view, owned);

  const std::vector<HaloLink> links = layout.links(world.rank(), depth);
  if (links.empty()) return {{.variant = "no neighbours", .why_skipped = "the grid is a single cell"}};
  HaloExchange exchange(bench.backend(), world, links, view.precision, {});
  const auto exchange_once = [&] {
    exchange.begin({&view, 1});
    exchange.finish();
  };
  exchange_once();
  const auto found = download_box<double>(bench, view, view.box);
  const auto expected = labels_of(view.box, cells);
  return {{.variant = fmt::format("{} neighbours, {} deep", links.size(), depth),
           .error = largest_error(view.box.volume(), [&](Index i) { return found[i] - expected[i]; }),
           .rate = 1e-9 * HaloExchange::bytes(links, view.precision) /
                   bench.timer(world).seconds_per_call(exchange_once)}};
}

CheckResults check_stencil(Workbench& bench, const Index3& size) {
  CheckResults results;
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    ComputeSettings settings;
    settings.precision = precision;
    with_real_type(precision, [&]<class Real>(Real) {
      results.push_back(compare_with_plain<Real>(bench, {size[0], size[1], 1}, settings));
      results.push_back(compare_with_decay<Real>(bench, {size[0], size[1], 1}, settings));
    });
  }
  return results;
}

}  // namespace halocline
