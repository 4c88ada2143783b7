#include "solver/transport/benchmark.hpp"

#include "solver/fields/timer.hpp"
#include "solver/transport/transport_trial.hpp"

namespace halocline {
namespace {

/// A trial of plain diffusion on a random field, with its subdomain.
struct NoisyBlock {
  Subdomain subdomain;
  TransportTrial trial;

  NoisyBlock(Backend& backend, const Communicator& communicator, const HaloLayout& layout,
             const ComputeSettings& settings)
      : subdomain(backend, communicator, grid_of(layout), layout, settings.precision),
        trial(subdomain, settings) {
    trial.fill_with_noise();
  }
};

double stepping_rate(const Timer& timer, NoisyBlock& block) {
  const double seconds = timer.seconds_per_repeat([&](Index rounds) { block.trial.rehearse({}, rounds); });
  return static_cast<double>(block.subdomain.owned().volume() * block.trial.stages_per_round()) / seconds;
}

double copy_rate(const Timer& timer, Backend& backend, const FieldView& source) {
  const Field target(backend, source.box, source.precision);
  const auto bytes = static_cast<std::size_t>(Field::bytes(source.box, source.precision));
  return static_cast<double>(source.box.volume()) /
         timer.seconds_per_call([&] { backend.copy_bytes(target.view().data, source.data, bytes); });
}

}  // namespace

BlockSpeed measure_block(Backend& backend, const Communicator& communicator, Index size, Precision precision,
                         double seconds) {
  const Timer timer(backend, communicator, seconds);
  const Communicator alone = communicator.split(communicator.rank());
  const HaloLayout periodic(Decomposition({size, size, 1}, {1, 1, 1}), false);
  const HaloLayout linked = layout_of_equal_blocks({size, size, 1}, communicator.size());
  ComputeSettings tuned;
  tuned.precision = precision;
  ComputeSettings plain = tuned;
  plain.fused_steps = 1;

  BlockSpeed speed{.size = size, .precision = precision};
  std::optional<NoisyBlock> block;  // One at a time, to save memory.
  speed.plain_rate = stepping_rate(timer, block.emplace(backend, alone, periodic, plain));
  speed.copy_rate = copy_rate(timer, backend, block->trial.field());
  speed.tuned_rate = stepping_rate(timer, block.emplace(backend, alone, periodic, tuned));
  speed.depth = block->trial.stages_per_round();
  speed.halo_rate = stepping_rate(timer, block.emplace(backend, communicator, linked, tuned));
  speed.exchange_bytes =
      HaloExchange::bytes(linked.links(communicator.rank(), block->trial.halo_layers()), precision);
  speed.exchange_seconds =
      timer.seconds_per_call([&] { block->trial.rehearse({.interior = false, .rim = false}, 1); });
  return speed;
}

}  // namespace halocline
