// Where the pair kernel keeps the coefficients of its tile.
//
// All kinds of medium have the same calls. For every plane, the kernel calls `await`, passes a barrier, and
// calls `fetch`. It then calls `add_to` for each row in each of its two stages. A LayeredMedium has more.
#pragma once

#include "kernels/cuda/transport/padded_rows.cuh"

namespace halocline::cuda {

inline constexpr int pair_depth = 2;

/// Where a lane's chunks lie in a plane: one in each row of its warp, and one in the row above them.
/// A plane has fewer than 2^31 values.
template <class Shape>
class LanePlace {
  using Real = typename Shape::Real;
  static_assert(Shape::chunks == 1);

 public:
  /// Rows wrap around after their last whole chunk, which may end in padding.
  __device__ __forceinline__ LanePlace(const Planes<Real>& layout, Corner corner)
      : column_(wrap<int>(corner.column, round_up(layout.width, Chunk<Real>::size))) {
#pragma unroll
    for (int r = 0; r <= Shape::rows; ++r)
      offsets_[r] = wrap(corner.row + r, layout.height) * layout.pitch + column_;
  }

  /// A plane that does not vary along y has a single row.
  __device__ unsigned offset(int r, bool varies_along_y = true) const {
    return varies_along_y ? offsets_[r] : column_;
  }

  template <int Rows>
  __device__ __forceinline__ void load(WarpRows<Real, 1, Rows>& target, const Real* plane,
                                       bool varies_along_y = true) const {
#pragma unroll
    for (int r = 0; r < Rows; ++r)
      target.rows[r].chunks[0] = Chunk<Real>::load(plane + offset(r, varies_along_y));
  }

  /// Starts to bring the rows of a plane into the L2 cache.
  __device__ __forceinline__ void prefetch(const Real* plane, bool varies_along_y = true) const {
#pragma unroll
    for (int r = 0; r < Shape::rows; ++r) cuda::prefetch(plane + offset(r, varies_along_y));
  }

 private:
  unsigned column_;
  unsigned offsets_[Shape::rows + 1];
};

/// Where the planes of one coefficient lie in a thread block's shared memory, in bytes.
struct CoefficientRing {
  /// A slot for the plane of each stage, and one for the plane that is on its way.
  static constexpr int slots = pair_depth + 1;

  int start;
  int warp_stride;  ///< From one warp's rows to the next's. Zero if the coefficient does not vary along y.
  int slot_stride;  ///< Zero if it does not vary along z.
};

using CoefficientRings = std::array<CoefficientRing, coefficient::count>;

/// A medium that does not vary along z. It is read once, and stays in registers.
template <class Shape, class Update>
class HeldMedium {
  using Real = typename Shape::Real;

 public:
  static constexpr bool streams = false;
  static constexpr bool has_layers = false;

  __device__ __forceinline__ HeldMedium(const DevicePass<Real>& pass, const LanePlace<Shape>& place,
                                        const CoefficientRings& /*rings*/, char* /*shared_memory*/) {
    constexpr UpdateKind kind = Update::kind;
#pragma unroll
    for (int index = 0; index < coefficient::count; ++index) {
      const auto& array = pass.coefficients[index];
      if (kind.uses(index)) place.load(coefficients_[index], array.data, array.varies_along_y());
    }
  }

  __device__ void await() const {}
  __device__ void fetch(int /*plane*/) {}

  __device__ __forceinline__ void add_to(typename PaddedRows<Shape>::Cells& cells, int /*stage*/,
                                         int r) const {
    constexpr UpdateKind kind = Update::kind;
#pragma unroll
    for (int index = 0; index < coefficient::count; ++index) {
      const auto& rows = coefficients_[index].rows;
      if (kind.uses(index))
        set_coefficient(cells, index, rows[r], rows[coefficient::axis_of(index) == 1 ? r + 1 : r]);
    }
  }

 private:
  WarpRows<Real, 1, Shape::rows + 1> coefficients_[coefficient::count];
};

/// Any medium. Its planes stream through rings in shared memory, so both stages share one read of each.
template <class Shape, class Update>
class StreamedMedium {
  using Real = typename Shape::Real;
  using Row = typename Shape::Row;

 public:
  static constexpr bool streams = true;
  static constexpr bool has_layers = false;

  __device__ __forceinline__ StreamedMedium(const DevicePass<Real>& pass, const LanePlace<Shape>& place,
                                            const CoefficientRings& rings, char* shared_memory)
      : pass_(pass), place_(place), rings_(rings), shared_memory_(shared_memory) {
    constexpr UpdateKind kind = Update::kind;
#pragma unroll
    for (int index = 0; index < coefficient::count; ++index) {
      if (kind.uses(index) && rings[index].slot_stride == 0) copy_plane(index, 0);
    }
  }

  __device__ void await() const { await_async_copies(); }

  /// Starts to copy `plane`, which the first stage needs after the next barrier.
  __device__ __forceinline__ void fetch(int plane) {
    constexpr UpdateKind kind = Update::kind;
    const int free_slot = stage_slots_[1];
    stage_slots_[1] = stage_slots_[0];
    stage_slots_[0] = filling_slot_;
    filling_slot_ = free_slot;
#pragma unroll
    for (int index = 0; index < coefficient::count; ++index) {
      if (kind.uses(index) && rings_[index].slot_stride != 0)
        copy_plane(index, is_on_z_faces(index) ? next(plane, pass_.planes) : plane);
    }
  }

  __device__ __forceinline__ void add_to(typename PaddedRows<Shape>::Cells& cells, int stage, int r) {
    constexpr UpdateKind kind = Update::kind;
#pragma unroll
    for (int index = 0; index < coefficient::count; ++index) {
      if (!kind.uses(index)) continue;
      const Row values{*chunk(index, stage_slots_[stage], threadIdx.y, r)};
      if (is_on_z_faces(index)) {
        Row& lower_faces = lower_faces_[index][stage].rows[r];
        set_coefficient(cells, index, lower_faces, values);
        lower_faces = values;
      } else {
        set_coefficient(cells, index, values, row_above(index, stage_slots_[stage], r));
      }
    }
  }

 private:
  /// For these a slot holds its plane's upper faces. The lower faces are kept from the plane before.
  static constexpr bool is_on_z_faces(int index) {
    return coefficient::is_on_faces(index) && coefficient::axis_of(index) == 2;
  }

  __device__ Chunk<Real>* chunk(int index, int slot, int warp, int r) const {
    const CoefficientRing& ring = rings_[index];
    char* const rows = shared_memory_ + (ring.start + warp * ring.warp_stride + slot * ring.slot_stride);
    return reinterpret_cast<Chunk<Real>*>(rows) + r * warp_size + threadIdx.x;
  }

  /// The tile's top row has none, and gets another. No cell of the core depends on it.
  __device__ Row row_above(int index, int slot, int r) const {
    if (r + 1 < Shape::rows) return {*chunk(index, slot, threadIdx.y, r + 1)};
    return {*chunk(index, slot, min(threadIdx.y + 1, blockDim.y - 1), 0)};
  }

  /// Where all warps share their rows, the first few copy one each.
  __device__ __forceinline__ void copy_plane(int index, int plane) const {
    const Real* const source = pass_.coefficients[index].plane(plane);
    if (rings_[index].warp_stride != 0) {
#pragma unroll
      for (int r = 0; r < Shape::rows; ++r)
        copy_async(chunk(index, filling_slot_, threadIdx.y, r), source + place_.offset(r));
    } else if (threadIdx.y < Shape::rows) {
      copy_async(chunk(index, filling_slot_, 0, threadIdx.y), source + place_.offset(0, false));
    }
  }

  const DevicePass<Real>& pass_;
  const LanePlace<Shape>& place_;
  const CoefficientRings& rings_;
  char* shared_memory_;
  int stage_slots_[pair_depth]{0, 1};
  int filling_slot_ = 2;
  typename Shape::Values lower_faces_[coefficient::face_count][pair_depth]{};
};

}  // namespace halocline::cuda
