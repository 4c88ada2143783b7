#pragma once

#include <exception>
#include <vector>

namespace halocline {

/// Calls `work(item)` for each item, on all threads. If some throw, the earliest item's error is rethrown.
template <class Item, class Work>
void for_each_in_parallel(const std::vector<Item>& items, const Work& work) {
  std::size_t first_failure = items.size();
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) if (items.size() > 1)
  for (std::size_t index = 0; index < items.size(); ++index) {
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
