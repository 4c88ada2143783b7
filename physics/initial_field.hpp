#pragma once

#include "physics/medium.hpp"

namespace halocline {

/// A case's field at the start, with its voids. Every failure is an InputError.
class InitialField {
 public:
  /// `medium` must outlive this.
  explicit InitialField(const Medium& medium);

  /// Fills a packed view within the grid.
  void fill(const FieldView& slab) const;

 private:
  void mix_cut_cells(const FieldView& slab, const Box& piece) const;

  const Medium& medium_;
  FieldSampler sampler_;
};

}  // namespace halocline
