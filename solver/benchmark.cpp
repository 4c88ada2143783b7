#include "solver/benchmark.hpp"

#include "core/expression_parser.hpp"
#include "core/stopwatch.hpp"
#include "kernels/cpu/host_loops.hpp"
#include "solver/distributed_field.hpp"

namespace halocline {
namespace {

constexpr DiffusionNumbers trial_numbers{0.21, 0.17, 0};

class BlockTimer {
 public:
  BlockTimer(Backend& backend, const Communicator& communicator, Precision precision, double seconds)
      : backend_(backend), communicator_(communicator), precision_(precision), seconds_(seconds) {}

  /// The seconds that one call of `work` takes on the slowest rank, after a warm-up.
  template <class Work>
  double seconds_per_call(const Work& work) const {
    const auto time = [&](Index calls) {
      backend_.wait();
      communicator_.barrier();
      const Stopwatch stopwatch;
      for (Index call = 0; call < calls; ++call) work();
      backend_.wait();
      return communicator_.max(stopwatch.seconds()) / static_cast<double>(calls);
    };
    time(1);
    return time(1 + static_cast<Index>(seconds_ / time(2)));
  }

  /// `group` is the ranks that share the layout. Gives the stepper to `also` before it goes.
  template <class Also>
  double stepping_rate(const Communicator& group, const HaloLayout& layout, std::optional<int> depth,
                       const Also& also) const {
    ComputeSettings settings;
    settings.precision = precision_;
    settings.fused_steps = depth;
    Stepper stepper(backend_, group, layout, settings);
    Grid grid;
    grid.cells = layout.decomposition().cells();
    const Expression noise = parse_expression("random(1)", {}, {Variable::cell});
    DistributedField(backend_, group, grid, stepper).fill([&](const FieldView& slab) {
      cpu::sample(noise, grid, 0, slab);
    });
    const double seconds = seconds_per_call([&] { stepper.advance(stepper.depth(), trial_numbers); });
    also(stepper);
    return static_cast<double>(stepper.owned().volume() * stepper.depth()) / seconds;
  }

  double copy_rate(const FieldView& source) const {
    const Field target(backend_, source.box, precision_);
    const auto bytes = static_cast<std::size_t>(Field::bytes(source.box, precision_));
    return static_cast<double>(source.box.volume()) /
           seconds_per_call([&] { backend_.copy_bytes(target.view().data, source.data, bytes); });
  }

  double exchange_seconds(const std::vector<HaloLink>& links, const FieldView& field) const {
    HaloExchange exchange(backend_, communicator_, links, precision_, HaloRoute::host);
    return seconds_per_call([&] {
      exchange.begin(field);
      exchange.finish(field);
    });
  }

 private:
  Backend& backend_;
  const Communicator& communicator_;
  Precision precision_;
  double seconds_;
};

HaloLayout layout_of_equal_blocks(Index size, int ranks) {
  const Index3 blocks = Decomposition::best({size * ranks, size * ranks, 1}, ranks).value().blocks();
  return {Decomposition({size * blocks[0], size * blocks[1], 1}, blocks), true};
}

}  // namespace

BlockSpeed measure_block(Backend& backend, const Communicator& communicator, Index size, Precision precision,
                         double seconds) {
  const BlockTimer timer(backend, communicator, precision, seconds);
  const Communicator alone = communicator.split(communicator.rank());
  const HaloLayout periodic(Decomposition({size, size, 1}, {1, 1, 1}), false);
  const HaloLayout linked = layout_of_equal_blocks(size, communicator.size());

  BlockSpeed speed{.size = size, .precision = precision};
  speed.plain_rate = timer.stepping_rate(alone, periodic, 1, [&](const Stepper& stepper) {
    speed.copy_rate = timer.copy_rate(stepper.field());
  });
  speed.tuned_rate = timer.stepping_rate(alone, periodic, {},
                                         [&](const Stepper& stepper) { speed.depth = stepper.depth(); });
  speed.halo_rate = timer.stepping_rate(communicator, linked, {}, [&](const Stepper& stepper) {
    const std::vector<HaloLink> links = linked.links(communicator.rank(), stepper.depth());
    speed.exchange_bytes = HaloExchange::bytes(links, precision);
    speed.exchange_seconds = timer.exchange_seconds(links, stepper.field());
  });
  return speed;
}

}  // namespace halocline
