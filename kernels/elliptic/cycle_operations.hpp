// The operations of a multigrid cycle. Each is called once for each of its cells, in any order.
#pragma once

#include "kernels/elliptic/level_forms.hpp"

namespace halocline::elliptic {

/// The first sweep, where all values are zero.
template <class Form>
struct FirstSweep {
  Cells cells;
  Form form;
  const float* load;
  float* target;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    target[site.offset] = relaxed(0, load[site.offset], sweep_weight(0), inverse_diagonal_at(form, site));
  }
};

template <class Form>
struct Sweep {
  Cells cells;
  Form form;
  const float* load;
  const float* values;
  float* target;
  float weight;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    const LocalResidual local = residual_at(form, site, load[site.offset], values);
    target[site.offset] = relaxed(values[site.offset], local.residual, weight, local.inverse_diagonal);
  }
};

template <class Form>
struct Residual {
  Cells cells;
  Form form;
  const float* load;
  const float* values;
  float* target;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    target[site.offset] = residual_at(form, site, load[site.offset], values).residual;
  }
};

/// Adds each parent's value to its children's. The target may be `values`.
template <class Parents>
struct Prolongation {
  Cells cells;
  Parents parents;
  const float* coarse;
  const float* values;
  float* target;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    target[site.offset] =
        values[site.offset] + parents.value(coarse, parents.coarse_cell(site.cell), site.offset);
  }
};

/// The one or two fine positions that a coarse position has along an axis, and their shares of its volume.
struct alignas(16) ChildPair {
  int first;
  int count;
  float first_share;
  float second_share;
};

struct CellChildren {
  std::array<const ChildPair*, axis_count> pairs;
  Index row_stride;
  Index plane_stride;

  HALOCLINE_HOST_DEVICE Index first_offset(const ChildPair& x, const ChildPair& y, const ChildPair& z) const {
    return x.first + y.first * row_stride + z.first * plane_stride;
  }
};

/// Gives each coarse cell the mean of its children by volume.
struct MeanRestriction {
  Cells cells;
  CellChildren children;
  const float* fine;
  float* target;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    const ChildPair x = children.pairs[0][site.cell[0]];
    const ChildPair y = children.pairs[1][site.cell[1]];
    const ChildPair z = children.pairs[2][site.cell[2]];
    const auto mean = [](const ChildPair& pair, float first, float second) {
      return std::fma(pair.second_share, second, pair.first_share * first);
    };
    const auto of_row = [&](const float* row) { return mean(x, row[0], row[x.count - 1]); };
    const auto of_plane = [&](const float* plane) {
      return mean(y, of_row(plane), of_row(plane + (y.count - 1) * children.row_stride));
    };
    const float* const first = fine + children.first_offset(x, y, z);
    target[site.offset] = mean(z, of_plane(first), of_plane(first + (z.count - 1) * children.plane_stride));
  }
};

/// Gives each node of a coarse cell the sum of the fine cells that have its slot.
template <class Value>
struct SlotRestriction {
  Cells cells;
  CellChildren children;
  const int* first_nodes;
  const std::uint8_t* slots;
  const Value* fine;
  Value* target;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    const ChildPair x = children.pairs[0][site.cell[0]];
    const ChildPair y = children.pairs[1][site.cell[1]];
    const ChildPair z = children.pairs[2][site.cell[2]];
    const int first_node = first_nodes[site.offset];
    const int count = first_nodes[site.offset + 1] - first_node;
    for (int slot = 0; slot < count; ++slot) {
      const auto of_cell = [&](Index offset) {
        const Value value = fine[offset];
        return slots[offset] == slot ? value : 0;
      };
      const auto of_row = [&](Index offset) {
        return of_cell(offset) + (x.count > 1 ? of_cell(offset + 1) : 0);
      };
      const auto of_plane = [&](Index offset) {
        return of_row(offset) + (y.count > 1 ? of_row(offset + children.row_stride) : 0);
      };
      const Index first = children.first_offset(x, y, z);
      target[first_node + slot] =
          of_plane(first) + (z.count > 1 ? of_plane(first + children.plane_stride) : 0);
    }
  }
};

/// Gives each coarse node the sum of its children.
template <class Value>
struct NodeRestriction {
  Cells cells;
  const int* first_children;
  const int* children;
  const Value* fine;
  Value* target;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    Value sum = 0;
    for (int number = first_children[site.offset]; number < first_children[site.offset + 1]; ++number)
      sum += fine[children[number]];
    target[site.offset] = sum;
  }
};

/// Copies the values of some nodes to or from a list, for an exchange.
template <class Value>
struct NodeCopy {
  enum class Way { to_list, from_list };

  Cells cells;
  Way way;
  const int* nodes;
  Value* values;
  Value* list;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    if (way == Way::to_list) {
      list[site.offset] = values[nodes[site.offset]];
    } else {
      values[nodes[site.offset]] = list[site.offset];
    }
  }
};

}  // namespace halocline::elliptic
