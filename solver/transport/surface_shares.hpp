#pragma once

namespace halocline {

/// A slowed cell stores only a part of what reaches it. Its surface faces take the rest, `amount`, back from
/// their inflows, each in proportion to its conductance, so that the balance closes.
void take_back_through(const auto& faces, double amount, const auto& conductance_of, const auto& inflow_of) {
  if (amount == 0) return;
  double whole = 0;
  for (const auto& face : faces) whole += conductance_of(face);
  for (const auto& face : faces) inflow_of(face) -= conductance_of(face) / whole * amount;
}

}  // namespace halocline
