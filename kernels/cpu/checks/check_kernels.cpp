#include "kernels/checks/check_kernels.hpp"

#include <cstring>

#include "core/errors.hpp"
#include "kernels/cpu/memory.hpp"

namespace halocline::cpu {
namespace {

template <class Visit>
void for_each_index(Index count, const Visit& visit) {
#pragma omp parallel for schedule(static) if (count > 1)
  for (Index index = 0; index < count; ++index) visit(index);
}

/// `Whole` says that the tile has its full size, which gives the loops fixed lengths.
template <bool Whole, class Real, std::size_t Rows, std::size_t Columns>
void accumulate_tile(const Product<Real>& job, const Box& tile,
                     std::array<std::array<Real, Columns>, Rows>& totals) {
  const Index rows = Whole ? Rows : tile.extent(1);
  const Index columns = Whole ? Columns : tile.extent(0);
  for (Index k = 0; k < job.left.columns; ++k) {
    const Real* right = job.right.row(k) + tile.lower[0];
    for (Index i = 0; i < rows; ++i) {
      const Real left = job.left.row(tile.lower[1] + i)[k];
#pragma omp simd
      for (Index j = 0; j < columns; ++j)
        totals[i][j] = Product<Real>::multiply_add(left, right[j], totals[i][j]);
    }
  }
}

/// A tile's totals stay in the L1 cache or, if they are few, in registers.
template <Index Rows, Index Columns, class Real>
void multiply_in_tiles(const Product<Real>& job) {
  const Index across = divide_up(job.result.columns, Columns);
  for_each_index(across * divide_up(job.result.rows, Rows), [&](Index number) {
    const Index x = number % across * Columns;
    const Index y = number / across * Rows;
    const Box tile{{x, y, 0},
                   {std::min(x + Columns, job.result.columns), std::min(y + Rows, job.result.rows), 1}};
    std::array<std::array<Real, Columns>, Rows> totals{};
    if (tile.volume() == Rows * Columns) {
      accumulate_tile<true>(job, tile, totals);
    } else {
      accumulate_tile<false>(job, tile, totals);
    }
    for (Index i = 0; i < tile.extent(1); ++i)
      std::copy_n(totals[i].begin(), tile.extent(0), job.result.row(y + i) + x);
  });
}

template <class Real>
void multiply_on_host(const Product<Real>& job, MatmulVariant variant) {
  switch (variant) {
    case MatmulVariant::naive:
      return for_each_index(job.result.rows * job.result.columns, job);
    case MatmulVariant::tiles_of_16:
      return multiply_in_tiles<16, 16>(job);
    case MatmulVariant::tiles_of_32:
      return multiply_in_tiles<32, 32>(job);
    case MatmulVariant::registers:
      return multiply_in_tiles<4, 32 / sizeof(Real)>(job);
    case MatmulVariant::library:
      throw Error("cuBLAS needs a GPU");
  }
}

template <class Value>
void measure_on_host(const Distances<Value>& job) {
  for_each_index(job.points.rows, [&](Index row) {
    typename Distances<Value>::Sum total = 0;
    for (Index k = 0; k < job.points.columns; ++k)
      total += Distances<Value>::square_of_difference(job.points.row(row)[k], job.query[k]);
    job.store(row, total);
  });
}

class HostCheckKernels final : public CheckKernels {
 public:
  void poison(void* device, std::size_t bytes) override { std::memset(device, 0xFF, bytes); }

  PitchedMemory allocate_rows(std::size_t row_bytes, Index rows) override {
    const auto pitch = static_cast<std::size_t>(round_up(static_cast<Index>(row_bytes), 64));
    return {allocate(pitch * rows, MemoryKind::device), pitch};
  }

  void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                 std::size_t row_bytes, Index rows) override {
    for_each_index(rows, [&](Index row) {
      std::memcpy(static_cast<std::byte*>(to) + row * to_pitch,
                  static_cast<const std::byte*>(from) + row * from_pitch, row_bytes);
    });
  }

  void add(const VectorSum& job, VectorMapping mapping) override {
    if (mapping == VectorMapping::per_element) return for_each_index(job.count, job);
    if (mapping == VectorMapping::chunked) {
      return for_each_index(divide_up(job.count, VectorSum::chunk), [&](Index chunk) {
        const Index end = std::min((chunk + 1) * VectorSum::chunk, job.count);
        for (Index index = chunk * VectorSum::chunk; index < end; ++index) job(index);
      });
    }
    // The stride is in units of a 4 KiB page. With single elements, threads would share cache lines.
#pragma omp parallel for schedule(static, 512)
    for (Index index = 0; index < job.count; ++index) job(index);
  }

  std::optional<std::string> why_no_library() override { return "needs a GPU"; }
  void multiply(const Product<float>& job, MatmulVariant variant) override { multiply_on_host(job, variant); }
  void multiply(const Product<double>& job, MatmulVariant variant) override {
    multiply_on_host(job, variant);
  }

  void measure(const Distances<std::int32_t>& job) override { measure_on_host(job); }
  void measure(const Distances<float>& job) override { measure_on_host(job); }

  void convert(const Greyscale& job) override { for_each_index(job.pixels, job); }

  void blur(const Blur& job) override {
    for_each_index(job.width * job.height, [&](Index pixel) { job.sum_along_row(pixel); });
    for_each_index(job.width * job.height, [&](Index pixel) { job.average_along_column(pixel); });
  }
};

}  // namespace
}  // namespace halocline::cpu

std::unique_ptr<halocline::CheckKernels> halocline::CheckKernels::for_cpu(
    cpu::InstructionSet /*instructions*/) {
  return std::make_unique<cpu::HostCheckKernels>();
}
