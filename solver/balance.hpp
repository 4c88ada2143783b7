#pragma once

#include "solver/block.hpp"

namespace halocline {

/// The names of a case's balance columns: none for plain periodic diffusion.
std::vector<std::string> balance_columns(const Case& setup);

/// Collective. Their values: the stored amount, and the rates at which sources, decay and each wall add to
/// it.
std::vector<double> measure_balance(Block& block, double time);

}  // namespace halocline
