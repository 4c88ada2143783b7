#pragma once

#include <algorithm>
#include <vector>

#include "shapes/facet_tree.hpp"

namespace halocline::shapes {

/// How often each shell winds around a point that moves along a line.
class Windings {
 public:
  struct Winding {
    Number shell;
    int count;
  };

  /// Moves past a hit. Returns 1 if that leads deeper into its shell, and otherwise -1.
  int pass(const Hit& hit) {
    const auto own = std::find_if(around_.begin(), around_.end(),
                                  [&](const Winding& winding) { return winding.shell == hit.shell; });
    if (own == around_.end()) {
      around_.push_back({.shell = hit.shell, .count = hit.turn});
      return 1;
    }
    const int deepening = own->count * hit.turn > 0 ? 1 : -1;
    own->count += hit.turn;
    if (own->count == 0) around_.erase(own);
    return deepening;
  }

  /// The shells that enclose the point.
  const std::vector<Winding>& around() const { return around_; }

  void clear() { around_.clear(); }

 private:
  std::vector<Winding> around_;
};

}  // namespace halocline::shapes
