#include "solver/benchmark.hpp"

#include "solver/timer.hpp"
#include "solver/trial_block.hpp"

namespace halocline {
namespace {

double stepping_rate(const Timer& timer, TrialBlock& block) {
  const double seconds = timer.seconds_per_call([&] { block.rehearse(); });
  return static_cast<double>(block.stepper().owned().volume() * block.stepper().depth()) / seconds;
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
  std::optional<TrialBlock> block;  // One at a time, to save memory.
  speed.plain_rate = stepping_rate(timer, block.emplace(backend, alone, periodic, plain));
  speed.copy_rate = copy_rate(timer, backend, block->stepper().field());
  speed.tuned_rate = stepping_rate(timer, block.emplace(backend, alone, periodic, tuned));
  speed.depth = block->stepper().depth();
  speed.halo_rate = stepping_rate(timer, block.emplace(backend, communicator, linked, tuned));
  speed.exchange_bytes =
      HaloExchange::bytes(linked.links(communicator.rank(), block->stepper().depth()), precision);
  speed.exchange_seconds =
      timer.seconds_per_call([&] { block->rehearse({.interior = false, .rim = false}); });
  return speed;
}

}  // namespace halocline
