#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace halocline {

/// Sets of the numbers below a count, each named by its least.
template <class Number>
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count = 0) { reset(count); }

  /// Puts each number in a set of its own.
  void reset(std::size_t count) {
    parents_.resize(count);
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Number set_of(Number member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void unite(Number one, Number other) {
    const Number first = set_of(one);
    const Number second = set_of(other);
    parents_[std::max(first, second)] = std::min(first, second);
  }

 private:
  std::vector<Number> parents_;
};

}  // namespace halocline
