// The check of the solver's halo exchange.
#include <fmt/format.h>

#include <algorithm>

#include "core/halo_description.hpp"
#include "mpi/halo/exchange.hpp"
#include "mpi/placement.hpp"
#include "mpi/route_variants.hpp"
#include "solver/transport/transport_trial.hpp"
#include "verification/checks.hpp"

namespace halocline {
namespace {

/// A route may alternate between buffers, so that only a third exchange overwrites what the first has sent.
constexpr int checked_exchanges = 3;

/// A pseudo-random value for each cell of a box of a periodic grid. It depends only on the seed and the
/// cell's global position, so a rank can compute what its neighbours should send.
std::vector<double> labels_of(const Box& box, const Index3& cells, int seed) {
  std::vector<double> labels;
  for (Index y = box.lower[1]; y < box.upper[1]; ++y) {
    for (Index x = box.lower[0]; x < box.upper[0]; ++x)
      labels.push_back(1 + uniform_random(seed, wrap(y, cells[1]) * cells[0] + wrap(x, cells[0])));
  }
  return labels;
}

/// A rank's block with its ghost cells, which each route fills in turn.
class HaloCheck {
 public:
  HaloCheck(Workbench& bench, const Index3& size)
      : bench_(bench),
        nodes_(find_nodes(bench.world())),
        layout_(layout_of_equal_blocks({size[0], size[1], 1}, nodes_)),
        depth_(layout_.fitting_depth(max_fused_steps)),
        links_(layout_.links(rank(), depth_)),
        field_(bench.backend(), layout_.stored(rank(), depth_), Precision::float64) {}

  bool has_neighbours() const { return !links_.empty(); }

  CheckResult run(const RouteVariant& variant) {
    CheckResult result{.variant = std::string(variant.name)};
    result.why_skipped = why_impossible(variant, bench_.backend(), bench_.world()).value_or("");
    if (result.skipped()) return result;
    HaloExchange exchange(bench_.backend(), bench_.world(), links_, Precision::float64,
                          HaloOptions{.route = variant.route, .shared_memory = variant.shared_memory});
    result.why_skipped = why_not_taken(variant, exchange.report()).value_or("");
    if (result.skipped()) return result;

    result.variant += fmt::format(" by {}: {}", path_names(exchange.report()), describe_neighbours());
    for (int count = 0; count < checked_exchanges; ++count)
      result.error = std::max(result.error, error_with_new_labels(exchange));
    result.rate = 1e-9 * HaloExchange::bytes(links_, Precision::float64) /
                  bench_.timer(bench_.world()).seconds_per_call([&] { fill_ghosts(exchange); });
    return result;
  }

 private:
  int rank() const { return bench_.world().rank(); }

  std::string describe_neighbours() const {
    const auto on_node =
        std::ranges::count(links_, nodes_[rank()], [&](const HaloLink& link) { return nodes_[link.peer]; });
    return fmt::format("{} of {} neighbours on the node, {} deep", on_node, links_.size(), depth_);
  }

  void fill_ghosts(HaloExchange& exchange) const {
    exchange.begin({&field_.view(), 1});
    exchange.finish();
  }

  /// The labels differ from all earlier ones, so a ghost cell that keeps its value is wrong.
  double error_with_new_labels(HaloExchange& exchange) {
    const FieldView& view = field_.view();
    const Index3& cells = layout_.decomposition().cells();
    const Box owned = layout_.owned(rank());
    ++seed_;
    bench_.upload_box(labels_of(owned, cells, seed_), view, owned);
    fill_ghosts(exchange);
    const auto found = bench_.download_box<double>(view, view.box);
    const auto expected = labels_of(view.box, cells, seed_);
    return largest_error(view.box.volume(), [&](Index i) { return found[i] - expected[i]; });
  }

  Workbench& bench_;
  NodeOfRank nodes_;
  HaloLayout layout_;
  int depth_;
  std::vector<HaloLink> links_;
  Field field_;
  int seed_ = 0;
};

}  // namespace

CheckResults check_halo(Workbench& bench, const Index3& size) {
  HaloCheck check(bench, size);
  if (!check.has_neighbours())
    return {{.variant = "no neighbours", .why_skipped = "the grid is a single cell"}};
  CheckResults results;
  for (const RouteVariant& variant : route_variants) results.push_back(check.run(variant));
  return results;
}

}  // namespace halocline
