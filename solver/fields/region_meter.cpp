#include "solver/fields/region_meter.hpp"

#include <cmath>

namespace halocline {

RegionMeter::RegionMeter(const Subdomain& subdomain, const LabelSource& labels)
    : subdomain_(subdomain), greatest_weight_(subdomain.grid().greatest_relative_volume()) {
  subdomain.communicator().together([&] {
    if (labels) upload_labels(labels);
    const Box owned = subdomain.owned();
    for (int axis = 0; axis < axis_count && !subdomain.grid().has_equal_cells(); ++axis) {
      std::vector<double> factors;
      for (Index index = owned.lower[axis]; index < owned.upper[axis]; ++index)
        factors.push_back(subdomain.grid().volume_factor(axis, index));
      volume_factors_.push_back(copy_to_device(subdomain.backend(), std::span<const double>(factors)));
    }
  });
}

RegionMeter::Summary RegionMeter::measure(const FieldView& field, const Region& region,
                                          const FieldView& scratch) const {
  if (region.hull.empty()) return {std::nan(""), std::nan(""), std::nan("")};
  FieldKernels& kernels = subdomain_.backend().fields();
  FieldStatistics extremes;
  if (const Box box = region.hull.intersection(subdomain_.owned()); !box.empty()) {
    kernels.select(scratch, selection_of(region), field, box);
    extremes = kernels.statistics(scratch, box, subdomain_.grid().cells);
  }
  extremes = subdomain_.communicator().merge(extremes);
  return {extremes.min(), extremes.max(), mean(field, region, extremes, scratch)};
}

/// Weighted terms are rounded, so they are taken from the least value. An offset then costs no digits, and
/// the mean of a constant field is exact.
double RegionMeter::mean(const FieldView& field, const Region& region, const FieldStatistics& extremes,
                         const FieldView& scratch) const {
  const bool is_weighted = !subdomain_.grid().has_equal_cells();
  Selection selection = selection_of(region);
  if (is_weighted) {
    selection.offset = extremes.min();
    for (int axis = 0; axis < axis_count; ++axis)
      selection.factors[axis] = reinterpret_cast<const double*>(volume_factors_[axis].get());
  }
  const double bound =
      is_weighted ? greatest_weight_ * (extremes.max() - extremes.min()) : extremes.magnitude();
  FixedPointSum sum(bound);
  if (const Box box = region.hull.intersection(subdomain_.owned()); !box.empty()) {
    FieldKernels& kernels = subdomain_.backend().fields();
    const bool needs_selecting = is_weighted || region.label;
    if (needs_selecting) kernels.select(scratch, selection, field, box);
    sum = kernels.sum(needs_selecting ? scratch : field, box, bound);
  }
  sum = subdomain_.communicator().merge(sum);
  if (!is_weighted) return sum.mean(static_cast<Index>(region.relative_volume));
  return std::min(extremes.min() + sum.total() / region.relative_volume, extremes.max());
}

void RegionMeter::upload_labels(const LabelSource& source) {
  constexpr Index slab_cells = Index{1} << 24;
  Backend& backend = subdomain_.backend();
  const Box owned = subdomain_.owned();
  const Memory& labels = labels_.emplace(backend.allocate(owned.volume(), MemoryKind::device));
  const Memory staging = backend.allocate(first_slab(owned, slab_cells).volume(), MemoryKind::staging);
  for (const Box& slab : cut_into_slabs(owned, slab_cells)) {
    source(slab, reinterpret_cast<std::uint8_t*>(staging.get()));
    backend.copy_bytes(labels.get() + owned.offset_of(slab.lower), staging.get(), slab.volume());
    backend.wait();
  }
}

Selection RegionMeter::selection_of(const Region& region) const {
  return {.box = subdomain_.owned(),
          .labels = region.label ? reinterpret_cast<const std::uint8_t*>(labels_.value().get()) : nullptr,
          .label = region.label.value_or(0)};
}

}  // namespace halocline
