#include "physics/flow/wetted_stretches.hpp"

#include "core/disjoint_sets.hpp"

namespace halocline {
namespace {

std::size_t place_in(std::span<const Index> cells, Index cell) {
  return static_cast<std::size_t>(std::ranges::lower_bound(cells, cell) - cells.begin());
}

/// Joins each cell that the passages name to the first of its stretch, in rising order.
std::vector<Passage> shortcuts_of(std::span<const Passage> passages) {
  std::vector<Index> cells;
  for (const Passage& passage : passages) cells.insert(cells.end(), {passage.one, passage.other});
  std::ranges::sort(cells);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  DisjointSets<std::size_t> sets(cells.size());
  for (const Passage& passage : passages)
    sets.unite(place_in(cells, passage.one), place_in(cells, passage.other));
  std::vector<Passage> shortcuts(cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) shortcuts[i] = {cells[i], cells[sets.set_of(i)]};
  return shortcuts;
}

std::vector<Passage> of_all_ranks(const Communicator& communicator, std::span<const Passage> own) {
  const std::string own_bytes(reinterpret_cast<const char*>(own.data()), own.size_bytes());
  std::vector<Passage> all;
  for (const std::string& bytes : communicator.gather_to_all(own_bytes)) {
    const std::size_t known = all.size();
    all.resize(known + bytes.size() / sizeof(Passage));
    std::ranges::copy(bytes, reinterpret_cast<char*>(all.data() + known));
  }
  return all;
}

}  // namespace

WettedStretches::WettedStretches(const Communicator& communicator, std::span<const Passage> passages) {
  for (const auto& [cell, first] : shortcuts_of(of_all_ranks(communicator, shortcuts_of(passages)))) {
    numbers_.push_back(cell == first ? count_++ : number_at(first));
    cells_.push_back(cell);
  }
}

std::size_t WettedStretches::number_at(Index cell) const { return numbers_.at(place_in(cells_, cell)); }

}  // namespace halocline
