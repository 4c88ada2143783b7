// Finds where a 3D medium changes from plane to plane.
#include <bit>
#include <numeric>

#include "kernels/cuda/launcher.hpp"
#include "kernels/cuda/transport/cell_gather.cuh"
#include "kernels/cuda/transport/kernel_arguments.hpp"
#include "kernels/cuda/transport/launches.hpp"
#include "kernels/cuda/transport/layer_starts.cuh"
#include "kernels/fields/field.hpp"

namespace halocline::cuda {
namespace {

constexpr int marking_threads = 256;

/// With more starts than this among the chunks, it is faster to stream all coefficients.
constexpr double greatest_share_of_starts = 0.1;

/// Zeros of different signs count as different.
template <class Real>
__device__ bool differ(Real first, Real second) {
  return first != second || signbit(first) != signbit(second);
}

template <class Real>
__device__ bool differs_from_cell_below(const DevicePass<Real>& pass, const Position& cell) {
  const BoxLayout<Index> stored = stored_layout(pass);
  bool starts = false;
#pragma unroll
  for (int index = 0; index < coefficient::medium_count; ++index) {
    const auto& array = pass.coefficients[index];
    if (array.data == nullptr || !array.varies_along_z()) continue;
    const auto changes_at = [&](const Position& at) {
      return differ(*array.at(at[0], at[1], at[2]),
                    *array.at(at[0], at[1], stored.neighbour(at, 2, lower_side)[2]));
    };
    starts |= changes_at(cell);
    if (coefficient::is_on_faces(index))
      starts |= changes_at(stored.neighbour(cell, coefficient::axis_of(index), upper_side));
  }
  return starts;
}

/// A thread for each word.
template <class Real>
__global__ void __launch_bounds__(marking_threads)
    mark_starts(const __grid_constant__ DevicePass<Real> pass, unsigned* words, Index count) {
  constexpr int planes_per_word = LayerStarts<Real>::planes_per_word;
  const Index word = Index{blockIdx.x} * marking_threads + threadIdx.x;
  await_previous_kernel();
  if (word >= count) return;
  const Index row = word * Chunk<Real>::size / pass.values.pitch;
  const int left = word * Chunk<Real>::size % pass.values.pitch;
  const int first_plane = row / pass.values.height * planes_per_word;
  const int y = row % pass.values.height;
  unsigned bits = 0;
  for (int z = first_plane; z < min(first_plane + planes_per_word, pass.planes); ++z) {
    for (int x = left; x < min(left + Chunk<Real>::size, pass.values.width); ++x)
      bits |= unsigned{differs_from_cell_below(pass, {x, y, z})} << (z - first_plane);
  }
  words[word] = bits;
}

Index count_bits(Backend& backend, const Memory& words, Index count) {
  std::vector<unsigned> on_host(count);
  backend.copy_bytes(on_host.data(), words.get(), count * sizeof(unsigned));
  backend.wait();
  return std::transform_reduce(on_host.begin(), on_host.end(), Index{0}, std::plus(),
                               std::popcount<unsigned>);
}

template <class Real>
std::optional<Memory> starts_of(const Queue& queue, Backend& backend, const Pass& layout) {
  const DevicePass<Real> pass = device_pass_of<Real>(layout);
  const Index count = LayerStarts<Real>::of(pass.values).word_count(pass.planes);
  Memory words = backend.allocate(count * sizeof(unsigned), MemoryKind::device);
  Launcher<mark_starts<Real>>::on(queue).launch(queue, divide_up(count, marking_threads), marking_threads, 0,
                                                pass, reinterpret_cast<unsigned*>(words.get()), count);
  const double share = static_cast<double>(count_bits(backend, words, count) * Chunk<Real>::size) /
                       static_cast<double>(layout.stored().volume());
  if (share > greatest_share_of_starts) return {};
  return words;
}

}  // namespace

std::optional<Memory> mark_layer_starts(const Queue& queue, Backend& backend, const RightHandSide& terms) {
  if (!terms.kind.fuses_in_pairs() || !terms.medium_varies_along_z()) return {};
  const FieldView& any = terms.coefficients[coefficient::source];
  if (any.box.extent(0) < Field::least_aligned_row ||
      any.pitch * any.box.extent(1) > std::numeric_limits<int>::max())
    return {};
  return with_real_type(any.precision, [&](auto real) {
    return starts_of<decltype(real)>(queue, backend, {terms, {any}, {}, {}, {}});
  });
}

}  // namespace halocline::cuda
