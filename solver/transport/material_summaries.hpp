#pragma once

#include "physics/materials/materials.hpp"
#include "solver/fields/region_meter.hpp"

namespace halocline {

/// The names of the columns with each material's least, greatest and mean value. Voids have none.
std::vector<std::string> material_columns(const Physics& physics);

/// Measures a field's mean over the domain, and its values in each material. Its operations are collective.
class MaterialSummaries {
 public:
  MaterialSummaries(const Subdomain& subdomain, const Materials& materials);

  /// The device memory that it takes for a block.
  static double bytes(const Physics& physics, const Box& owned);

  /// `statistics` must be those of the field as it is now, and finite. This and the next overwrite `scratch`.
  double mean(const FieldView& u, const FieldStatistics& statistics, const FieldView& scratch) const;

  /// A value for each of material_columns.
  std::vector<double> measure(const FieldView& u, const FieldView& scratch) const;

 private:
  const Materials& materials_;
  RegionMeter meter_;
};

}  // namespace halocline
