// The checks whose speed is limited by memory bandwidth.
#include "kernels/cuda/checks/element_launch.hpp"
#include "kernels/cuda/checks/launches.hpp"
#include "kernels/cuda/chunk.cuh"

namespace halocline::cuda {
namespace {

struct ChunkSum {
  VectorSum job;

  __device__ void operator()(Index chunk) const {
    using Pair = Chunk<double>;
    constexpr int pairs = VectorSum::chunk / Pair::size;
    const Index first = chunk * VectorSum::chunk;
    if (first + VectorSum::chunk > job.count) {
      for (Index index = first; index < job.count; ++index) job(index);
      return;
    }
    Pair left[pairs];
    Pair right[pairs];
    for (int pair = 0; pair < pairs; ++pair) {
      left[pair] = Pair::load(job.left + first + pair * Pair::size);
      right[pair] = Pair::load(job.right + first + pair * Pair::size);
    }
    for (int pair = 0; pair < pairs; ++pair) {
      for (int i = 0; i < Pair::size; ++i) left[pair].values[i] += right[pair].values[i];
      left[pair].store(job.sum + first + pair * Pair::size);
    }
  }
};

struct StridedSum {
  VectorSum job;
  Index stride;

  __device__ void operator()(Index first) const {
    for (Index index = first; index < job.count; index += stride) job(index);
  }
};

template <class Value>
__device__ Value sum_over_warp(Value value) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    auto words = std::bit_cast<std::array<unsigned, sizeof(Value) / sizeof(unsigned)>>(value);
    for (unsigned& word : words) word = __shfl_xor_sync(whole_warp, word, distance);
    value += std::bit_cast<Value>(words);
  }
  return value;
}

/// A warp takes a row, so that its loads are contiguous.
template <class Value>
struct RowDistance {
  using Job = Distances<Value>;
  Job job;

  __device__ void operator()(Index thread) const {
    constexpr int size = Chunk<Value>::size;
    const Value* point = job.points.row(thread / warp_size);
    const auto lane = static_cast<int>(thread % warp_size);
    const Index packed = job.points.columns / size * size;
    typename Job::Sum total = 0;
#pragma unroll 4
    for (Index k = lane * size; k < packed; k += warp_size * size) {
      const auto own = Chunk<Value>::load(point + k);
      const auto query = Chunk<Value>::load(job.query + k);
      for (int i = 0; i < size; ++i) total += Job::square_of_difference(own.values[i], query.values[i]);
    }
    if (const Index k = packed + lane; k < job.points.columns)
      total += Job::square_of_difference(point[k], job.query[k]);
    total = sum_over_warp(total);
    if (lane == 0) job.store(thread / warp_size, total);
  }
};

struct BlurRows {
  Blur job;
  __device__ void operator()(Index pixel) const { job.sum_along_row(pixel); }
};

struct BlurColumns {
  Blur job;
  __device__ void operator()(Index pixel) const { job.average_along_column(pixel); }
};

}  // namespace

void launch_sum(const Queue& queue, const VectorSum& job, VectorMapping mapping) {
  // Each thread takes at most eight elements, which gives many waves of thread blocks. With one wave of long
  // loops, the GPU would be half idle while the last thread blocks finish.
  const Index stride = round_up(divide_up(job.count, 8), element_threads);
  switch (mapping) {
    case VectorMapping::per_element:
      return launch_elements(queue, job, job.count);
    case VectorMapping::chunked:
      return launch_elements(queue, ChunkSum{job}, divide_up(job.count, VectorSum::chunk));
    case VectorMapping::strided:
      return launch_elements(queue, StridedSum{job, stride}, stride);
  }
}

template <class Value>
void launch_distances(const Queue& queue, const Distances<Value>& job) {
  launch_elements(queue, RowDistance<Value>{job}, job.points.rows * warp_size);
}

template void launch_distances(const Queue&, const Distances<std::int32_t>&);
template void launch_distances(const Queue&, const Distances<float>&);

void launch_greyscale(const Queue& queue, const Greyscale& job) { launch_elements(queue, job, job.pixels); }

void launch_blur(const Queue& queue, const Blur& job) {
  launch_elements(queue, BlurRows{job}, job.width * job.height);
  launch_elements(queue, BlurColumns{job}, job.width * job.height);
}

}  // namespace halocline::cuda
