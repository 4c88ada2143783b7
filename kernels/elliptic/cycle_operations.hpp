// The operations of a multigrid cycle. Each is called once for each of its cells, in any order.
#pragma once

#include "kernels/elliptic/exact_operations.hpp"

namespace halocline::elliptic {

/// The first sweep, where all values are zero.
template <class Form>
struct FirstSweep {
  using Value = typename Form::Value;

  Cells cells;
  Form form;
  const Value* load;
  Value* target;
  float weight;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    target[site.offset] = relaxed(Value{0}, load[site.offset], weight, inverse_diagonal_at(form, site));
  }
};

template <class Form>
struct Sweep {
  using Value = typename Form::Value;

  Cells cells;
  Form form;
  const Value* load;
  const Value* values;
  Value* target;
  float weight;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    const LocalResidual<Value> local = residual_at(form, site, load[site.offset], values);
    target[site.offset] = relaxed(values[site.offset], local.residual, weight, local.inverse_diagonal);
  }
};

template <class Form>
struct Residual {
  using Value = typename Form::Value;

  Cells cells;
  Form form;
  const Value* load;
  const Value* values;
  Value* target;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    target[site.offset] = residual_at(form, site, load[site.offset], values).residual;
  }
};

/// Adds each parent's value to its children's. The target may be `values`.
template <class Parents, class Value = float>
struct Prolongation {
  Cells cells;
  Parents parents;
  const typename Parents::CoarseValue* coarse;
  const Value* values;
  Value* target;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    target[site.offset] = values[site.offset] + static_cast<Value>(parents.value(
                                                    coarse, parents.coarse_cell(site.cell), site.offset));
  }
};

/// The one or two fine positions that a coarse position has along an axis, and their shares of its volume.
struct alignas(16) ChildPair {
  int first;
  int count;
  float first_share;
  float second_share;

  HALOCLINE_HOST_DEVICE float mean(float of_first, float of_second) const {
    return std::fma(second_share, of_second, first_share * of_first);
  }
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
    const auto of_row = [&](const float* row) { return x.mean(row[0], row[x.count - 1]); };
    const auto of_plane = [&](const float* plane) {
      return y.mean(of_row(plane), of_row(plane + (y.count - 1) * children.row_stride));
    };
    const float* const first = fine + children.first_offset(x, y, z);
    target[site.offset] = z.mean(of_plane(first), of_plane(first + (z.count - 1) * children.plane_stride));
  }
};

/// Multiplies each line of cells along an axis by a matrix. The cells must be all that are stored.
struct AxisTransform {
  struct Series {
    const float* first;
    Index stride;

    HALOCLINE_HOST_DEVICE const float& operator[](int term) const { return first[term * stride]; }
  };

  struct Terms {
    Series weights;
    Series values;
    int count;
  };

  struct Sum {
    float value = 0;
    int terms = 0;  ///< So far.
  };

  Cells cells;
  int axis;
  const float* matrix;  ///< Column by column.
  const float* values;
  const float* factors;  ///< One for each cell of the result, or null.
  float* target;

  HALOCLINE_HOST_DEVICE Terms terms_of(const Coordinates& cell, Index offset) const {
    const int position = axis == 0 ? cell[0] : axis == 1 ? cell[1] : cell[2];
    const Index stride = cells.layout.stride(axis);
    const int count = cells.counts[axis];
    return {{matrix + position, count}, {values + offset - position * stride, stride}, count};
  }

  HALOCLINE_HOST_DEVICE void store(Index offset, float sum) const {
    target[offset] = factors != nullptr ? factors[offset] * sum : sum;
  }

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    const Terms terms = terms_of(site.cell, site.offset);
    Sum sum;
    add_batches<32>(terms, sum);
    add_batches<8>(terms, sum);
    add_batches<1>(terms, sum);
    store(site.offset, sum.value);
  }

  /// A GPU starts all the loads of a batch at once.
  template <int Size>
  HALOCLINE_HOST_DEVICE static void add_batches(const Terms& terms, Sum& sum) {
    for (; sum.terms + Size <= terms.count; sum.terms += Size) {
      for (int step = 0; step < Size; ++step)
        sum.value = std::fma(terms.weights[sum.terms + step], terms.values[sum.terms + step], sum.value);
    }
  }
};

/// Gives each node of a coarse cell the sum over the fine cells that have its slot. A cell gives its value in
/// `fine`, times a scale, less what a correction would take from it.
struct SlotRestriction {
  Cells cells;
  CellChildren children;
  const int* first_nodes;
  const std::uint8_t* slots;
  const double* fine;
  double* target;
  CellLayout fine_layout;

  const float* correction = nullptr;  ///< If it is null, the rest is not used.
  ExactTabled form{};
  double shift = 0;
  const double* scale = nullptr;  ///< In memory, since it changes while the cycle stays the same.
  double inverse_unit = 1;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    const int first_node = first_nodes[site.offset];
    const int end_node = first_nodes[site.offset + 1];
    if (first_node == end_node) return;
    const ChildPair x = children.pairs[0][site.cell[0]];
    const ChildPair y = children.pairs[1][site.cell[1]];
    const ChildPair z = children.pairs[2][site.cell[2]];
    // Most cells have one node, whose sum can stay in a register.
    double first_sum = 0;
    for (int node = first_node + 1; node < end_node; ++node) target[node] = 0;
    for (int child = 0; child < 1 << axis_count; ++child) {
      const Coordinates step{child % 2, child / 2 % 2, child / 4};
      if (step[0] >= x.count || step[1] >= y.count || step[2] >= z.count) continue;
      const Site own = fine_layout.site({x.first + step[0], y.first + step[1], z.first + step[2]});
      const std::uint8_t slot = slots[own.offset];
      if (slot == no_slot) continue;
      if (slot == 0) {
        first_sum += share_of(own);
      } else {
        target[first_node + slot] += share_of(own);
      }
    }
    target[first_node] = first_sum;
  }

  HALOCLINE_HOST_DEVICE double share_of(const Site& own) const {
    if (correction == nullptr) return fine[own.offset];
    const double taken = form.stencil(own).outflow(CellValues<double>::around(correction, own), shift);
    return *scale * fine[own.offset] - inverse_unit * taken;
  }
};

/// Gives each coarse node the sum of its children.
struct NodeRestriction {
  Cells cells;
  const int* first_children;
  const int* children;
  const double* fine;
  double* target;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    double sum = 0;
    for (int number = first_children[site.offset]; number < first_children[site.offset + 1]; ++number)
      sum += fine[children[number]];
    target[site.offset] = sum;
  }
};

/// Copies the values of some nodes to or from a list, for an exchange.
struct NodeCopy {
  enum class Way { to_list, from_list };

  Cells cells;
  Way way;
  const int* nodes;
  double* values;
  double* list;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    if (way == Way::to_list) {
      list[site.offset] = values[nodes[site.offset]];
    } else {
      values[nodes[site.offset]] = list[site.offset];
    }
  }
};

}  // namespace halocline::elliptic
