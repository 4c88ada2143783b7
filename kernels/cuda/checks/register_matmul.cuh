// A block of 256 threads computes 128 x 128 entries of a product, each thread 8 x 8 of them in registers.
// The factors pass through shared memory in slices along the inner dimension. While one slice is
// multiplied, the next is on its way from global memory into the other of two buffers.
#pragma once

#include "kernels/checks/product.hpp"
#include "kernels/cuda/chunk.cuh"
#include "kernels/cuda/threads.cuh"

namespace halocline::cuda {

template <class Real>
struct ProductTile {
  using Lane = Chunk<Real>;
  static constexpr int side = 128;
  static constexpr int threads = 256;
  static constexpr int own = 8;
  static constexpr int depth = 4 * Lane::size;
  static constexpr int loads = side * depth / Lane::size / threads;

  struct alignas(16) Slice {
    Real left[depth][side + Lane::size];  ///< Transposed, and padded against bank conflicts.
    Real right[depth][side];
  };

  /// The row or column of the tile that is a thread's `index`th. A thread's rows and columns come in chunks
  /// spread evenly over the tile, so that a warp reads neighbouring chunks of shared memory.
  __device__ static int place(int thread, int index) {
    return index / Lane::size * (side / own * Lane::size) + thread * Lane::size + index % Lane::size;
  }
};

/// Loads one thread's part of each slice. Beyond the edges of the result it reads the last row or column
/// again. That saves a bounds test, and affects only entries outside the result, which are never stored.
template <class Real>
class SliceLoader {
  using Tile = ProductTile<Real>;
  using Lane = Chunk<Real>;
  static constexpr int left_lanes = Tile::depth / Lane::size;
  static constexpr int right_lanes = Tile::side / Lane::size;

 public:
  __device__ SliceLoader(const Product<Real>& job, Index first_row, Index first_column)
      : right_pitch_(job.right.pitch) {
    const Index last_lane = (job.right.columns - 1) / Lane::size * Lane::size;
    right_ = job.right.row(right_k(0)) + std::min(first_column + right_column(), last_lane);
    for (int load = 0; load < Tile::loads; ++load)
      left_[load] = job.left.row(std::min(first_row + left_row(load), job.left.rows - 1)) + left_k();
  }

  /// Fetches the next slice into registers. Of the inner dimension, `remaining` terms are still to come.
  __device__ void fetch(int remaining) {
    if (remaining >= Tile::depth) {
      for (int load = 0; load < Tile::loads; ++load) {
        left_lanes_[load] = Lane::load(left_[load]);
        right_lanes_[load] = Lane::load(right_of(load));
      }
    } else {
      for (int load = 0; load < Tile::loads; ++load) {
        for (int i = 0; i < Lane::size; ++i)
          left_lanes_[load].values[i] = left_k() + i < remaining ? left_[load][i] : 0;
        right_lanes_[load] = right_k(load) < remaining ? Lane::load(right_of(load)) : Lane{};
      }
    }
    for (const Real*& left : left_) left += Tile::depth;
    right_ += Tile::depth * right_pitch_;
  }

  __device__ void store(typename Tile::Slice& slice) const {
    for (int load = 0; load < Tile::loads; ++load) {
      for (int i = 0; i < Lane::size; ++i)
        slice.left[left_k() + i][left_row(load)] = left_lanes_[load].values[i];
      right_lanes_[load].store(&slice.right[right_k(load)][right_column()]);
    }
  }

 private:
  __device__ static int left_row(int load) {
    return threadIdx.x / left_lanes + load * (Tile::threads / left_lanes);
  }
  __device__ static int left_k() { return threadIdx.x % left_lanes * Lane::size; }
  __device__ static int right_k(int load) {
    return threadIdx.x / right_lanes + load * (Tile::threads / right_lanes);
  }
  __device__ static int right_column() { return threadIdx.x % right_lanes * Lane::size; }
  __device__ const Real* right_of(int load) const {
    return right_ + load * (Tile::threads / right_lanes) * right_pitch_;
  }

  const Real* left_[Tile::loads];
  const Real* right_;
  Index right_pitch_;
  Lane left_lanes_[Tile::loads];
  Lane right_lanes_[Tile::loads];
};

template <class Real, class Tile = ProductTile<Real>>
__device__ __forceinline__ void multiply_slice(const typename Tile::Slice& slice, int x, int y,
                                               Real (&totals)[Tile::own][Tile::own]) {
  using Lane = Chunk<Real>;
#pragma unroll
  for (int k = 0; k < Tile::depth; ++k) {
    Lane left[Tile::own / Lane::size];
    Lane right[Tile::own / Lane::size];
#pragma unroll
    for (int i = 0; i < Tile::own; i += Lane::size) {
      left[i / Lane::size] = Lane::load(&slice.left[k][Tile::place(y, i)]);
      right[i / Lane::size] = Lane::load(&slice.right[k][Tile::place(x, i)]);
    }
#pragma unroll
    for (int i = 0; i < Tile::own; ++i) {
#pragma unroll
      for (int j = 0; j < Tile::own; ++j) {
        totals[i][j] =
            Product<Real>::multiply_add(left[i / Lane::size].values[i % Lane::size],
                                        right[j / Lane::size].values[j % Lane::size], totals[i][j]);
      }
    }
  }
}

template <class Real, class Tile = ProductTile<Real>>
__global__ void __launch_bounds__(Tile::threads, 8 / sizeof(Real)) multiply_in_registers(Product<Real> job) {
  __shared__ typename Tile::Slice slices[2];
  const auto across = static_cast<unsigned>(divide_up(job.result.columns, Tile::side));
  const Index first_row = blockIdx.x / across * Tile::side;
  const Index first_column = blockIdx.x % across * Tile::side;
  // A warp is 8 threads across and 4 down.
  const int x = threadIdx.x % 8 + threadIdx.x / warp_size % 2 * 8;
  const int y = threadIdx.x % warp_size / 8 + threadIdx.x / warp_size / 2 * 4;
  await_previous_kernel();

  Real totals[Tile::own][Tile::own] = {};
  SliceLoader<Real> loader(job, first_row, first_column);
  auto remaining = static_cast<int>(job.left.columns);
  loader.fetch(remaining);
  for (int buffer = 0; remaining > 0; buffer ^= 1) {
    loader.store(slices[buffer]);
    __syncthreads();
    remaining -= Tile::depth;
    if (remaining > 0) loader.fetch(remaining);
    multiply_slice(slices[buffer], x, y, totals);
  }

#pragma unroll
  for (int i = 0; i < Tile::own; ++i) {
#pragma unroll
    for (int j = 0; j < Tile::own; ++j) {
      const Index row = first_row + Tile::place(y, i);
      const Index column = first_column + Tile::place(x, j);
      if (row < job.result.rows && column < job.result.columns) job.result.row(row)[column] = totals[i][j];
    }
  }
}

}  // namespace halocline::cuda
