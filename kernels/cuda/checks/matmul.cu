#include "kernels/cuda/checks/element_launch.hpp"
#include "kernels/cuda/checks/launches.hpp"
#include "kernels/cuda/checks/register_matmul.cuh"

namespace halocline::cuda {
namespace {

/// A thread for each entry, with both factors passing through shared memory in square tiles.
template <class Real, int Side>
__global__ void __launch_bounds__(Side* Side) multiply_in_shared_tiles(Product<Real> job) {
  __shared__ Real left[Side][Side];
  __shared__ Real right[Side][Side];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const Index across = divide_up(job.result.columns, Side);
  const Index row = blockIdx.x / across * Side + y;
  const Index column = blockIdx.x % across * Side + x;
  await_previous_kernel();

  Real total = 0;
  for (Index first = 0; first < job.left.columns; first += Side) {
    left[y][x] = row < job.left.rows && first + x < job.left.columns ? job.left.row(row)[first + x] : 0;
    right[y][x] =
        first + y < job.right.rows && column < job.right.columns ? job.right.row(first + y)[column] : 0;
    __syncthreads();
    for (int k = 0; k < Side; ++k) total = Product<Real>::multiply_add(left[y][k], right[k][x], total);
    __syncthreads();
  }
  if (row < job.result.rows && column < job.result.columns) job.result.row(row)[column] = total;
}

template <auto Kernel, class Real>
void launch_tiles(const Queue& queue, const Product<Real>& job, int side, dim3 threads) {
  const Index tiles = divide_up(job.result.rows, side) * divide_up(job.result.columns, side);
  Launcher<Kernel>::on(queue).launch(queue, tiles, threads, 0, job);
}

}  // namespace

template <class Real>
void launch_product(const Queue& queue, const Product<Real>& job, MatmulVariant variant) {
  using Tile = ProductTile<Real>;
  if (variant == MatmulVariant::naive) {
    launch_elements(queue, job, job.result.rows * job.result.columns);
  } else if (variant == MatmulVariant::tiles_of_16) {
    launch_tiles<multiply_in_shared_tiles<Real, 16>>(queue, job, 16, {16, 16});
  } else if (variant == MatmulVariant::tiles_of_32) {
    launch_tiles<multiply_in_shared_tiles<Real, 32>>(queue, job, 32, {32, 32});
  } else {
    launch_tiles<multiply_in_registers<Real>>(queue, job, Tile::side, Tile::threads);
  }
}

template void launch_product(const Queue&, const Product<float>&, MatmulVariant);
template void launch_product(const Queue&, const Product<double>&, MatmulVariant);

}  // namespace halocline::cuda
