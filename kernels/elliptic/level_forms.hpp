// The forms in which a level stores its equations. All pointers are into the back end's memory.
//
// A form on a grid gives a cell's stencil in three steps, so that a kernel which goes along z can keep what
// it has looked up: a Column for each x and y, a Key for each cell, and then the stencil.
#pragma once

#include "kernels/elliptic/stencil.hpp"

namespace halocline::elliptic {

/// What one axis contributes to the equation of a position along it, for a unit of volume. A kernel can load
/// it at once.
template <class Real>
struct alignas(16) PlaneTerms {
  Real lower, upper, sink;
  Real volume;  ///< The axis's factor in a cell's volume.
};

/// The same for each position, with an array for each term.
template <class Real>
struct AxisTerms {
  const Real* lower;
  const Real* upper;
  const Real* sink;
  const Real* volume;

  HALOCLINE_HOST_DEVICE PlaneTerms<Real> at(int position) const {
    return {lower[position], upper[position], sink[position], volume[position]};
  }
};

/// Equations that are a sum of one term for each axis. Each is divided by its cell's volume.
struct SeparableForm {
  using Value = float;
  static constexpr bool gives_residual = true;

  std::array<AxisTerms<float>, 2> axes;
  const PlaneTerms<float>* planes;
  float sink;       ///< What all cells have in common.
  bool is_uniform;  ///< Whether all cells have the same stencil.

  struct Column {
    std::array<float, 2> lower, upper;
    float sink;
    float diagonal;
  };
  using Key = float;                          ///< The inverse of the diagonal.
  static constexpr bool key_decides = false;  ///< Whether cells with the same key have the same stencil.

  HALOCLINE_HOST_DEVICE Column column(int x, int y) const { return column_of(axes[0].at(x), axes[1].at(y)); }

  HALOCLINE_HOST_DEVICE Key key(const Column& column, int z, Index /*offset*/) const {
    return key_of(column, planes[z]);
  }

  HALOCLINE_HOST_DEVICE SmoothingStencil stencil(const Column& column, int z, Key key) const {
    return stencil_of(column, planes[z], key);
  }

  // The same three steps, from the terms along each axis.

  HALOCLINE_HOST_DEVICE Column column_of(const PlaneTerms<float>& x, const PlaneTerms<float>& y) const {
    const float own_sink = x.sink + y.sink + sink;
    return {{x.lower, y.lower},
            {x.upper, y.upper},
            own_sink,
            (x.lower + x.upper) + (y.lower + y.upper) + own_sink};
  }

  HALOCLINE_HOST_DEVICE static Key key_of(const Column& column, PlaneTerms<float> plane) {
    return inverse_or_zero(column.diagonal + (plane.lower + plane.upper + plane.sink));
  }

  HALOCLINE_HOST_DEVICE static SmoothingStencil stencil_of(const Column& column, PlaneTerms<float> plane,
                                                           Key key) {
    return {{column.lower[0], column.lower[1], plane.lower},
            {column.upper[0], column.upper[1], plane.upper},
            column.sink + plane.sink,
            key};
  }
};

/// Any equations on a grid. A cell holds the number of an entry in a table, which cells that are alike share.
struct TabledForm {
  using Value = float;
  static constexpr bool gives_residual = false;  ///< A GraphForm needs it in double precision.

  const std::uint32_t* entries;
  const SmoothingStencil* table;

  struct Column {};
  using Key = std::uint32_t;
  static constexpr bool key_decides = true;

  HALOCLINE_HOST_DEVICE static Column column(int /*x*/, int /*y*/) { return {}; }
  HALOCLINE_HOST_DEVICE Key key(const Column& /*column*/, int /*z*/, Index offset) const {
    return entries[offset];
  }
  HALOCLINE_HOST_DEVICE SmoothingStencil stencil(const Column& /*column*/, int /*z*/, Key key) const {
    return table[key];
  }
};

struct alignas(8) NodeLink {
  int node;
  float conductance;
};

struct alignas(8) NodeDiagonal {
  float sink;
  float inverse_diagonal;
};

/// The equations of nodes that each have any number of links.
///
/// Its values are in double precision. The load of a good conductor within a poor one is the small sum of
/// large terms, and its round-off is magnified by the contrast between the two.
struct GraphForm {
  using Value = double;

  const std::uint32_t* first_links;  ///< One for each node, and then the end of the last node's links.
  const NodeLink* links;
  const NodeDiagonal* diagonals;
};

/// What a sweep needs of one cell or node.
template <class Value>
struct LocalResidual {
  Value residual;
  float inverse_diagonal;
};

template <class Form>
HALOCLINE_HOST_DEVICE SmoothingStencil stencil_at(const Form& form, const Site& site) {
  const typename Form::Column column = form.column(site.cell[0], site.cell[1]);
  return form.stencil(column, site.cell[2], form.key(column, site.cell[2], site.offset));
}

template <class Form>
HALOCLINE_HOST_DEVICE float inverse_diagonal_at(const Form& form, const Site& site) {
  return stencil_at(form, site).inverse_diagonal;
}

HALOCLINE_HOST_DEVICE float inverse_diagonal_at(const GraphForm& form, const Site& site) {
  return form.diagonals[site.offset].inverse_diagonal;
}

template <class Form>
HALOCLINE_HOST_DEVICE LocalResidual<float> residual_at(const Form& form, const Site& site, float load,
                                                       const float* values) {
  const SmoothingStencil stencil = stencil_at(form, site);
  return {stencil.residual(load, CellValues<float>::around(values, site)), stencil.inverse_diagonal};
}

HALOCLINE_HOST_DEVICE LocalResidual<double> residual_at(const GraphForm& form, const Site& site, double load,
                                                        const double* values) {
  const NodeDiagonal diagonal = form.diagonals[site.offset];
  const double centre = values[site.offset];
  double residual = std::fma(double{-diagonal.sink}, centre, load);
  const std::uint32_t end = form.first_links[site.offset + 1];
  for (std::uint32_t number = form.first_links[site.offset]; number < end; ++number) {
    const NodeLink link = form.links[number];
    residual = std::fma(double{link.conductance}, values[link.node] - centre, residual);
  }
  return {residual, diagonal.inverse_diagonal};
}

/// In place of a slot or a node, for what has no parent on the next level.
inline constexpr std::uint8_t no_slot = 0xFF;
inline constexpr int no_node = -1;

/// Finds the parent of a cell of a grid, where that is a cell of a coarser grid.
struct CellParents {
  using CoarseValue = float;

  std::array<const Index*, axis_count> offsets;  ///< What each position adds to the parent's offset.

  HALOCLINE_HOST_DEVICE Index coarse_cell(const Coordinates& cell) const {
    return offsets[0][cell[0]] + offsets[1][cell[1]] + offsets[2][cell[2]];
  }

  HALOCLINE_HOST_DEVICE static float value(const float* coarse, Index coarse_cell, Index /*offset*/) {
    return coarse[coarse_cell];
  }
};

/// The same where the parent is a node. The nodes of a coarse cell follow each other, each in its slot.
struct SlotParents : CellParents {
  using CoarseValue = double;

  const int* first_nodes;
  const std::uint8_t* slots;

  HALOCLINE_HOST_DEVICE double value(const double* coarse, Index coarse_cell, Index offset) const {
    const int first = first_nodes[coarse_cell];
    const std::uint8_t slot = slots[offset];
    return slot == no_slot ? 0 : coarse[first + slot];
  }
};

/// Finds the parent of a node.
struct NodeParents {
  using CoarseValue = double;

  const int* nodes;

  HALOCLINE_HOST_DEVICE static Index coarse_cell(const Coordinates& /*cell*/) { return 0; }

  HALOCLINE_HOST_DEVICE double value(const double* coarse, Index /*coarse_cell*/, Index offset) const {
    return nodes[offset] == no_node ? 0 : coarse[nodes[offset]];
  }
};

enum class SmoothingWay { down, up };

/// All that a level does on one side of its coarse correction, as one task that a back end may fuse.
///
/// On the way down it smooths from zero into `smoothed`, and leaves the residual of that in `result` if the
/// form gives one. On the way up it adds the parents' values to `smoothed`, and smooths that into `result`.
/// Either may overwrite the other array. The inputs must be valid for sweep_count cells around those whose
/// results count.
template <class Form, class Parents>
struct Smoothing {
  using Way = SmoothingWay;

  Cells cells;
  Way way;
  Form form;
  SweepWeights weights;
  const float* load;
  float* smoothed;
  float* result;
  Parents parents;
  const typename Parents::CoarseValue* coarse;
};

}  // namespace halocline::elliptic
