// A thread block of 256 threads computes 128 x 128 entries of a product, each thread 8 x 8 of them in
// registers. The factors pass through shared memory in slices along the inner dimension. While one slice is
// multiplied, the next is on its way from global memory into the other of two buffers.
#pragma once

#include "kernels/checks/product.hpp"
#include "kernels/cuda/chunk.cuh"
#include "kernels/cuda/threads.cuh"

namespace halocline::cuda {

template <class Real>
struct ProductTile {
  using Vector = Chunk<Real>;
  static constexpr int side = 128;
  static constexpr int threads = 256;
  static constexpr int own = 8;
  static constexpr int depth = 4 * Vector::size;
  static constexpr int loads = side * depth / Vector::size / threads;

  struct alignas(16) Slice {
    Real left[depth][side + Vector::size];  ///< Transposed, and padded against bank conflicts.
    Real right[depth][side];
  };

  /// The row or column of the tile that is a thread's `index`th. A thread's rows and columns come in chunks
  /// spread evenly over the tile, so that a warp reads neighbouring chunks of shared memory.
  __device__ static int place(int thread, int index) {
    return index / Vector::size * (side / own * Vector::size) + thread * Vector::size + index % Vector::size;
  }
};

/// Loads one thread's part of each slice. Beyond the edges of the result it reads the last row or column
/// again. That saves a bounds test, and affects only entries outside the result, which are never stored.
template <class Real>
class SliceLoader {
  using Tile = ProductTile<Real>;
  using Vector = Chunk<Real>;
  static constexpr int left_vectors = Tile::depth / Vector::size;
  static constexpr int right_vectors = Tile::side / Vector::size;

 public:
  __device__ SliceLoader(const Product<Real>& job, Index first_row, Index first_column)
      : right_pitch_(job.right.pitch) {
    const Index last_vector = (job.right.columns - 1) / Vector::size * Vector::size;
    right_ = job.right.row(right_k(0)) + std::min(first_column + right_column(), last_vector);
    for (int load = 0; load < Tile::loads; ++load)
      left_[load] = job.left.row(std::min(first_row + left_row(load), job.left.rows - 1)) + left_k();
  }

  /// Fetches the next slice into registers. Of the inner dimension, `remaining` terms are still to come.
  __device__ void fetch(int remaining) {
    if (remaining >= Tile::depth) {
      for (int load = 0; load < Tile::loads; ++load) {
        left_vectors_[load] = Vector::load(left_[load]);
        right_vectors_[load] = Vector::load(right_of(load));
      }
    } else {
      for (int load = 0; load < Tile::loads; ++load) {
        for (int i = 0; i < Vector::size; ++i)
          left_vectors_[load].values[i] = left_k() + i < remaining ? left_[load][i] : 0;
        right_vectors_[load] = right_k(load) < remaining ? Vector::load(right_of(load)) : Vector{};
      }
    }
    for (const Real*& left : left_) left += Tile::depth;
    right_ += Tile::depth * right_pitch_;
  }

  __device__ void store(typename Tile::Slice& slice) const {
    for (int load = 0; load < Tile::loads; ++load) {
      for (int i = 0; i < Vector::size; ++i)
        slice.left[left_k() + i][left_row(load)] = left_vectors_[load].values[i];
      right_vectors_[load].store(&slice.right[right_k(load)][right_column()]);
    }
  }

 private:
  __device__ static int left_row(int load) {
    return threadIdx.x / left_vectors + load * (Tile::threads / left_vectors);
  }
  __device__ static int left_k() { return threadIdx.x % left_vectors * Vector::size; }
  __device__ static int right_k(int load) {
    return threadIdx.x / right_vectors + load * (Tile::threads / right_vectors);
  }
  __device__ static int right_column() { return threadIdx.x % right_vectors * Vector::size; }
  __device__ const Real* right_of(int load) const {
    return right_ + load * (Tile::threads / right_vectors) * right_pitch_;
  }

  const Real* left_[Tile::loads];
  const Real* right_;
  Index right_pitch_;
  Vector left_vectors_[Tile::loads];
  Vector right_vectors_[Tile::loads];
};

template <class Real, class Tile = ProductTile<Real>>
__device__ __forceinline__ void multiply_slice(const typename Tile::Slice& slice, int x, int y,
                                               Real (&totals)[Tile::own][Tile::own]) {
  using Vector = Chunk<Real>;
#pragma unroll
  for (int k = 0; k < Tile::depth; ++k) {
    Vector left[Tile::own / Vector::size];
    Vector right[Tile::own / Vector::size];
#pragma unroll
    for (int i = 0; i < Tile::own; i += Vector::size) {
      left[i / Vector::size] = Vector::load(&slice.left[k][Tile::place(y, i)]);
      right[i / Vector::size] = Vector::load(&slice.right[k][Tile::place(x, i)]);
    }
#pragma unroll
    for (int i = 0; i < Tile::own; ++i) {
#pragma unroll
      for (int j = 0; j < Tile::own; ++j) {
        totals[i][j] =
            Product<Real>::multiply_add(left[i / Vector::size].values[i % Vector::size],
                                        right[j / Vector::size].values[j % Vector::size], totals[i][j]);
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
