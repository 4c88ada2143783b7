#pragma once

#include "kernels/cuda/transport/layer_starts.cuh"
#include "kernels/cuda/transport/pair_media.cuh"

namespace halocline::cuda {

/// A medium for the pair kernel that mostly repeats from plane to plane, as materials do. It stays in
/// registers, and a lane reads its part again only where LayerStarts says that it changes.
///
/// While the kernel takes in plane z, its first stage advances plane z - 1 and its second z - 2. Both use the
/// same registers.
template <class Shape, class Update>
class LayeredMedium {
  using Real = typename Shape::Real;
  using Starts = LayerStarts<Real>;
  using Bits = unsigned long long;

 public:
  static constexpr bool streams = false;
  static constexpr bool has_layers = true;

  __device__ __forceinline__ LayeredMedium(const DevicePass<Real>& pass, const LanePlace<Shape>& place,
                                           const CoefficientRings& /*rings*/, char* /*shared_memory*/)
      : pass_(pass), place_(place) {}

  /// How many planes, from this one on, need no change of any lane's registers. It may be negative. All
  /// threads of the thread block call this together, and get the same answer.
  __device__ __forceinline__ int unchanged_planes(int plane) {
    if (fetched_ == window_planes_) open_window(plane);
    const Bits end_of_window = Bits{1} << (window_planes_ + pair_depth);
    return __ffsll((window().starts | end_of_window) >> fetched_) - 1 - pair_depth;
  }

  /// Comes before `fetch(plane)`. The registers hold plane - 3, which the second stage last took.
  __device__ __forceinline__ void change_for_first_stage(int plane) {
    if (starts_at(fetched_ + 1) || starts_at(fetched_)) load(previous(plane, pass_.planes));
    if (starts_at(fetched_ + 2)) prefetch(plane);
    take_last_x_faces();
  }

  __device__ __forceinline__ void change_for_second_stage(int plane) {
    if (starts_at(fetched_)) load(previous(previous(plane, pass_.planes), pass_.planes));
    take_last_x_faces();
  }

  __device__ void await() const {}
  __device__ void fetch(int /*plane*/) { ++fetched_; }

  __device__ __forceinline__ void add_to(typename PaddedRows<Shape>::Cells& cells, int stage, int r) const {
    constexpr UpdateKind kind = Update::kind;
#pragma unroll
    for (int index = 0; index < coefficient::count; ++index) {
      if (!kind.uses(index)) continue;
      if (coefficient::is_height_factor(index)) {
#pragma unroll
        for (int i = 0; i < Shape::Row::size; ++i)
          cells[i].own[index] = window().height_factors[fetched_ - stage][index - coefficient::medium_count];
      } else if (index == x_faces) {
        set_x_faces(cells, r);
      } else {
        const auto& rows = coefficients_[index].rows;
        set_coefficient(cells, index, rows[r], index == z_faces ? upper_z_faces_.rows[r] : rows[r + 1]);
      }
    }
  }

 private:
  static constexpr int x_faces = coefficient::conductance(0);
  static constexpr int z_faces = coefficient::conductance(2);

  static constexpr int window_places = pair_depth + Starts::planes_per_word;

  /// What a thread block knows of the planes of one word of LayerStarts, and of the two before them.
  struct Window {
    Bits starts;  ///< Of any of its lanes.
    Real height_factors[window_places][side_count];
  };

  /// One thread's part of the next window. It is copied while the present one is in use.
  struct Delivery {
    unsigned words[Shape::rows];
    Real height_factor;
  };

  __device__ static int thread() { return threadIdx.y * warp_size + threadIdx.x; }

  __device__ static bool brings_a_height_factor() {
    return Update::kind.has_height_factors && thread() < window_places * side_count;
  }

  __device__ static Window& window() {
    __shared__ Window shared;
    return shared;
  }

  __device__ static Delivery& own_delivery() {
    __shared__ Delivery deliveries[warp_size * Shape::most_warps];
    return deliveries[thread()];
  }

  /// The plane that is fetched next has the place `fetched_ + 2` in the window.
  __device__ bool starts_at(int place) const { return (starts_ >> place & 1) != 0; }

  /// Unlike set_coefficient, this needs no shuffle.
  __device__ __forceinline__ void set_x_faces(typename PaddedRows<Shape>::Cells& cells, int r) const {
    const auto& faces = coefficients_[x_faces].rows[r];
#pragma unroll
    for (int i = 0; i < Shape::Row::size; ++i) {
      cells[i].own[x_faces] = faces[i];
      cells[i].upper[x_faces] = i + 1 < Shape::Row::size ? faces[i + 1] : last_x_faces_[r];
    }
  }

  __device__ __forceinline__ void take_last_x_faces() {
#pragma unroll
    for (int r = 0; r < Shape::rows; ++r)
      last_x_faces_[r] = __shfl_down_sync(whole_warp, coefficients_[x_faces].rows[r][0], 1);
  }

  /// All threads of the thread block call this together.
  __device__ __forceinline__ void open_window(int plane) {
    const bool is_first = window_planes_ == 0;
    if (is_first) {
      request_window(plane);
      load(plane);
      take_last_x_faces();
    }
    await_async_copies();
    const Delivery& delivery = own_delivery();
    const int first_bit = plane % Starts::planes_per_word;
    unsigned word = 0;
#pragma unroll
    for (const unsigned of_row : delivery.words) word |= of_row >> first_bit;
    if (is_first) word &= ~1U;  // No stage takes a plane below this one.
    starts_ = starts_ >> window_planes_ | Bits{word} << pair_depth;

    __syncthreads();
    if (thread() == 0) window().starts = 0;
    if (brings_a_height_factor())
      window().height_factors[thread() / side_count][thread() % side_count] = delivery.height_factor;
    __syncthreads();
    if (starts_ != 0) atomicOr(&window().starts, starts_);
    __syncthreads();

    window_planes_ = min(Starts::planes_per_word - first_bit, pass_.planes - plane);
    fetched_ = 0;
    request_window(next(plane + window_planes_ - 1, pass_.planes));
  }

  /// Starts to copy this thread's Delivery for the window that begins at `plane`.
  __device__ __forceinline__ void request_window(int plane) const {
    Delivery& delivery = own_delivery();
#pragma unroll
    for (int r = 0; r < Shape::rows; ++r)
      copy_value_async(&delivery.words[r],
                       pass_.layer_starts + Starts::of(pass_.values).word(place_.offset(r), plane));
    if (!brings_a_height_factor()) return;
    const int of_factor = wrap(plane - pair_depth + thread() / side_count, pass_.planes);
    copy_value_async(&delivery.height_factor,
                     pass_.coefficients[coefficient::height_factor(thread() % side_count)].plane(of_factor));
  }

  __device__ __forceinline__ void prefetch(int plane) const {
    constexpr UpdateKind kind = Update::kind;
#pragma unroll
    for (int index = 0; index < coefficient::medium_count; ++index) {
      const auto& array = pass_.coefficients[index];
      if (kind.uses(index))
        place_.prefetch(array.plane(index == z_faces ? next(plane, pass_.planes) : plane),
                        array.varies_along_y());
    }
  }

  __device__ __forceinline__ void load(int plane) {
    constexpr UpdateKind kind = Update::kind;
#pragma unroll
    for (int index = 0; index < coefficient::medium_count; ++index) {
      const auto& array = pass_.coefficients[index];
      if (kind.uses(index)) place_.load(coefficients_[index], array.plane(plane), array.varies_along_y());
      if (index == z_faces)
        place_.load(upper_z_faces_, array.plane(next(plane, pass_.planes)), array.varies_along_y());
    }
  }

  const DevicePass<Real>& pass_;
  const LanePlace<Shape>& place_;
  int window_planes_ = 0;
  int fetched_ = 0;  ///< How many of the window's planes have been fetched.
  Bits starts_ = 0;  ///< This lane's, by their places in the window.
  WarpRows<Real, 1, Shape::rows + 1> coefficients_[coefficient::medium_count]{};
  typename Shape::Values upper_z_faces_{};
  Real last_x_faces_[Shape::rows]{};  ///< The upper face of the lane's last cell in each row.
};

}  // namespace halocline::cuda
