#include "solver/transport/transport_trial.hpp"

#include "core/expression/parser.hpp"

namespace halocline {

HaloLayout layout_of_equal_blocks(const Index3& block, const NodeOfRank& nodes) {
  const auto ranks = static_cast<int>(nodes.size());
  const Index3 blocks = Decomposition::squarest({ranks, ranks, block[2] > 1 ? ranks : 1}, ranks);
  const Decomposition equal({block[0] * blocks[0], block[1] * blocks[1], block[2] * blocks[2]}, blocks);
  return {place_on_nodes({equal}, {}, nodes), true};
}

TransportTrial::TransportTrial(Subdomain& subdomain, const ComputeSettings& settings,
                               const Equation& equation, const StagePattern& pattern, StageAt stages)
    : subdomain_(subdomain),
      stages_(std::move(stages)),
      radius_(equation.kind.radius()),
      shape_(subdomain.layout(), subdomain.communicator().rank(), equation.kind, pattern, settings),
      pool_(subdomain, shape_.stored, shape_.pool_size),
      coefficients_(subdomain, equation, shape_.stored),
      stepper_(make_tuned_stepper(subdomain, pool_, coefficients_.right_hand_side(), shape_, settings)),
      values_(pool_.borrow()) {}

void TransportTrial::fill_with_noise() {
  const Expression noise = parse_expression("random(1) / 10", {}, {Variable::cell});
  const auto fill = [&](const FieldView& view) {
    subdomain_.transfer().upload(view, view.distinct_cells(), [&](const FieldView& slab) {
      cpu::sample(noise, subdomain_.grid(), 0, slab);
    });
  };
  fill(field());
  for (int index = 0; index < coefficient::count; ++index) {
    if (coefficients_[index].exists()) fill(coefficients_[index]);
  }
}

}  // namespace halocline
