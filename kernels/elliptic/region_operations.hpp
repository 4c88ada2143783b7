// The operations on connected regions, and those that apply a shift to the preconditioner.
#pragma once

#include "kernels/elliptic/exact_operations.hpp"

namespace halocline::elliptic {

/// How the sum of a field over a region becomes one value for all its cells.
enum class RegionRule {
  balance,       ///< The constant whose left-hand side has that sum. It is zero for a closed region.
  weak_balance,  ///< The same, but zero too where the sink is strong enough for the preconditioner to see.
  closed_mean,   ///< For a closed region, the sum over its capacity. Zero for any other.
};

/// The totals over a set of cells. A region is closed if it has no sink, even after the shift.
struct RegionTerms {
  double sink = 0;
  double capacity = 0;
  /// The conductance between its largest parts, if it is a whole region. Otherwise zero.
  double stiffness = 0;

  /// The sink that the preconditioner takes for one that is `own`. In a region that is all but closed,
  /// round-off in the load would raise a constant that drowns the correction. So as a sink falls far below
  /// the stiffness, this rises again, and leaves the constant to RegionRule::balance.
  HALOCLINE_HOST_DEVICE double smoothing_sink(double own) const {
    if (stiffness == 0) return own;
    const double least = 1e-5 * stiffness;
    return (own + least) * ((own + least) / std::max(own, 1e-12 * least));
  }

  HALOCLINE_HOST_DEVICE bool is_weak(double shift) const {
    return sink + shift * capacity < 1e-3 * stiffness;
  }

  HALOCLINE_HOST_DEVICE double value(RegionRule rule, double sum, double shift) const {
    const double total_sink = sink + shift * capacity;
    if (rule == RegionRule::closed_mean) return total_sink == 0 && capacity > 0 ? sum / capacity : 0;
    return total_sink > 0 && (rule == RegionRule::balance || is_weak(shift)) ? sum / total_sink : 0;
  }
};

struct NodeTerms {
  RegionTerms totals;
  double coarse_sink = 0;  ///< As a coarse equation needs it, and never negative.
};

/// Replaces each node's sum by the value of its region. A node without a parent is a whole region.
struct RegionValues {
  Cells cells;
  RegionRule rule;
  double shift;
  const NodeTerms* terms;
  NodeParents parents;
  const double* coarse;  ///< Null on the last level.
  double* sums;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    const int parent = coarse == nullptr ? no_node : parents.nodes[site.offset];
    sums[site.offset] =
        parent == no_node ? terms[site.offset].totals.value(rule, sums[site.offset], shift) : coarse[parent];
  }
};

/// Gives all cells of the finest level one value.
struct OneRegion {
  double value;

  HALOCLINE_HOST_DEVICE double value_at(const ExactSeparable& /*form*/, const Site& /*site*/) const {
    return value;
  }
};

/// Gives each cell of the finest level its parent's value. One without a parent is a whole region.
struct TabledRegions {
  SlotParents parents;
  const double* coarse;
  RegionRule rule;
  double shift;
  const double* sums;

  HALOCLINE_HOST_DEVICE double value_at(const ExactTabled& form, const Site& site) const {
    if (parents.slots[site.offset] != no_slot)
      return parents.value(coarse, parents.coarse_cell(site.cell), site.offset);
    const ExactStencil own = form.stencil(site);
    return RegionTerms{own.sink, own.capacity}.value(rule, sums[site.offset], shift);
  }
};

/// Adds a multiple of its region's value to each cell of the finest level.
template <class Exact, class Regions>
struct RegionAddition {
  Cells cells;
  Exact form;
  Regions regions;
  double factor;
  bool times_capacity;
  double* target;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    const double capacity = times_capacity ? form.weight(site) * form.stencil(site).capacity : 1;
    target[site.offset] += factor * regions.value_at(form, site) * capacity;
  }
};

/// Makes the preconditioner's table for a shift, in its unit of conductance.
struct TableShift {
  Cells cells;
  double shift;
  double inverse_unit;
  const ExactStencil* exact;
  SmoothingStencil* target;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    const ExactStencil own = exact[site.offset];
    SmoothingStencil result{};
    double diagonal = std::abs(own.sink) + shift * own.capacity;
    result.sink = static_cast<float>(inverse_unit * diagonal);
    for (int axis = 0; axis < axis_count; ++axis) {
      result.lower[axis] = static_cast<float>(inverse_unit * own.lower[axis]);
      result.upper[axis] = static_cast<float>(inverse_unit * own.upper[axis]);
      diagonal += own.lower[axis] + own.upper[axis];
    }
    result.inverse_diagonal = inverse_or_zero(static_cast<float>(inverse_unit * diagonal));
    target[site.offset] = result;
  }
};

/// The same for a graph, whose links are in that unit already.
struct GraphShift {
  Cells cells;
  double shift;
  double inverse_unit;
  GraphForm form;
  const NodeTerms* terms;
  NodeDiagonal* target;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    const NodeTerms own = terms[site.offset];
    const auto sink = static_cast<float>(
        inverse_unit * own.totals.smoothing_sink(own.coarse_sink + shift * own.totals.capacity));
    float diagonal = sink;
    for (std::uint32_t link = form.first_links[site.offset]; link < form.first_links[site.offset + 1]; ++link)
      diagonal += form.links[link].conductance;
    target[site.offset] = {sink, inverse_or_zero(diagonal)};
  }
};

}  // namespace halocline::elliptic
