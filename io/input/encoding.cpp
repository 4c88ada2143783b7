#include "io/input/encoding.hpp"

namespace halocline {
namespace {

template <class Test>
void mark_where(StoredValues& stored, CellState state, const Test& test) {
  for (std::size_t cell = 0; cell < stored.values.size(); ++cell) {
    if (test(stored.values[cell]) && stored.state(cell) != CellState::missing) stored.mark(cell, state);
  }
}

}  // namespace

void LinearMap::apply(std::vector<double>& values) const {
  if (scale == 1 && offset == 0) return;
  for (double& value : values) value = value * scale + offset;
}

void Encoding::decode(StoredValues& stored) const {
  if (integers) {
    for (double& value : stored.values) value = integers->wrap(value);
  }
  for (const double marker : missing_values)
    mark_where(stored, CellState::missing, [=](double value) { return value == marker; });
  if (prefill) mark_where(stored, CellState::prefilled, [&](double value) { return value == *prefill; });
  mark_where(stored, CellState::missing, [&](double value) { return !valid_packed.contains(value); });
  packing.apply(stored.values);
  if (valid_unpacked != ValidRange{})
    mark_where(stored, CellState::missing, [&](double value) { return !valid_unpacked.contains(value); });
}

}  // namespace halocline
