#pragma once

#include "kernels/fields/selection.hpp"
#include "solver/fields/subdomain.hpp"

namespace halocline {

/// Measures a field at cell centres over the whole domain, or over the cells with one label. Means are
/// weighted by volume, voids are left out, and no result depends on the decomposition.
class RegionMeter {
 public:
  /// Fills the labels of a slab, with x fastest.
  using LabelSource = std::function<void(const Box& slab, std::uint8_t* labels)>;

  struct Region {
    std::optional<std::uint8_t> label;  ///< Empty for the whole domain.
    Box hull;                           ///< Holds all of its cells.
    double relative_volume = 0;         ///< In units of the grid's mean cell.
  };

  struct Summary {
    double min = 0;
    double max = 0;
    double mean = 0;
  };

  /// Collective. Without a source of labels, only the whole domain can be measured.
  RegionMeter(const Subdomain& subdomain, const LabelSource& labels);

  /// Collective. The field must be finite. A region without cells gives NaN. Overwrites `scratch`.
  Summary measure(const FieldView& field, const Region& region, const FieldView& scratch) const;

  /// Collective. The same for a field whose extremes in the region are known.
  double mean(const FieldView& field, const Region& region, const FieldStatistics& extremes,
              const FieldView& scratch) const;

 private:
  void upload_labels(const LabelSource& source);
  Selection selection_of(const Region& region) const;

  const Subdomain& subdomain_;
  double greatest_weight_;
  std::optional<Memory> labels_;
  std::vector<Memory> volume_factors_;  ///< For each axis, but only if the cells differ.
};

}  // namespace halocline
