#include "kernels/cpu/transport/strided_view.hpp"

namespace halocline::cpu {
namespace {

/// With so many layers copied at a time, both views are visited a whole cache line at a time.
constexpr Index batch = 8;

/// Smaller layers are copied all at once, since a batch of them is too little work to pay for its start.
constexpr Index least_batched_layer_cells = 8;

/// Copies `layers` layers along `axis` of a box that wraps around neither view.
template <class Real>
[[gnu::always_inline]] inline void copy_layers(const Real* from, const Index3 from_strides, Real* to,
                                               const Index3 to_strides, const Index3 extents, int axis,
                                               Index layers) {
  const int across = axis == 1 ? 2 : 1;
  for (Index row = 0; row < extents[across]; ++row) {
    for (Index x = 0; x < extents[0]; ++x) {
      const Real* source = from + row * from_strides[across] + x * from_strides[0];
      Real* target = to + row * to_strides[across] + x * to_strides[0];
#pragma GCC unroll 8
      for (Index i = 0; i < layers; ++i) target[i * to_strides[axis]] = source[i * from_strides[axis]];
    }
  }
}

/// Prefetches a batch of layers of a view in which x varies fastest, unless it lies beyond the view's end.
/// The processor's own prefetcher loses track of a copy that visits long layers side by side.
template <class Real>
[[gnu::always_inline]] inline void prefetch_batch(const StridedView<Real>& view, const Index3& start,
                                                  Index first_layer, const Index3& extents, int axis) {
  constexpr Index cache_line = 64 / sizeof(Real);
  if (start[axis] + first_layer + batch > view.box.extent(axis)) return;
  const int across = axis == 1 ? 2 : 1;
  const Real* const first = view.at_local(start);
  for (Index layer = first_layer; layer < first_layer + batch; ++layer) {
    for (Index row = 0; row < extents[across]; ++row) {
      for (Index x = 0; x < extents[0]; x += cache_line)
        __builtin_prefetch(first + layer * view.strides[axis] + row * view.strides[across] + x, 0, 2);
    }
  }
}

}  // namespace

template <class Real>
void copy_turning(const StridedView<Real>& from, const StridedView<Real>& to, const Box& box, int axis) {
  const Index3 local = within(from.box, box.lower);
  for (int cut_axis = 0; cut_axis < axis_count; ++cut_axis) {
    const Index seam = box.lower[cut_axis] + from.box.extent(cut_axis) - local[cut_axis];
    if (seam >= box.upper[cut_axis]) continue;
    copy_turning(from, to, box.with_range(cut_axis, box.lower[cut_axis], seam), axis);
    return copy_turning(from, to, box.with_range(cut_axis, seam, box.upper[cut_axis]), axis);
  }
  const Real* const source = from.at_local(local);
  Real* const target = to.at(box.lower);
  const StridedView<Real>& field = from.strides[axis] == 1 ? to : from;
  const Index3 start = within(field.box, box.lower);
  const auto copy_from = [&](Index layer, Index layers) {
    copy_layers(source + layer * from.strides[axis], from.strides, target + layer * to.strides[axis],
                to.strides, box.extents(), axis, layers);
  };
  const bool in_batches = box.volume() >= least_batched_layer_cells * box.extent(axis);
  Index layer = 0;
  for (; in_batches && layer + batch <= box.extent(axis); layer += batch) {
    prefetch_batch(field, start, layer + 4 * batch, box.extents(), axis);
    copy_from(layer, batch);
  }
  copy_from(layer, box.extent(axis) - layer);
}

template void copy_turning(const StridedView<float>&, const StridedView<float>&, const Box&, int);
template void copy_turning(const StridedView<double>&, const StridedView<double>&, const Box&, int);

}  // namespace halocline::cpu
