#pragma once

#include <exception>
#include <vector>

namespace halocline {

/// For small boxes that may read a file. Neighbours would all wait for the one thread that loads their tile.
inline constexpr std::size_t spacing_of_pieces = 32;

/// Calls `work(item)` for each item, on all threads. If some throw, the earliest item's error is rethrown.
/// The items that are in hand at one time lie `spacing` apart.
template <class Item, class Work>
void for_each_in_parallel(const std::vector<Item>& items, const Work& work, std::size_t spacing = 1) {
  constexpr std::size_t lanes = 16;
  const std::size_t window = lanes * spacing;
  const std::size_t turns = (items.size() + window - 1) / window * window;
  std::size_t first_failure = items.size();
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) if (items.size() > 1)
  for (std::size_t turn = 0; turn < turns; ++turn) {
    const std::size_t index = turn / window * window + turn % lanes * spacing + turn % window / lanes;
    if (index >= items.size()) continue;
    try {
      work(items[index]);
    } catch (...) {
#pragma omp critical(first_failure)
      if (index < first_failure) {
        first_failure = index;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace halocline
