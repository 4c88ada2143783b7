#include <fmt/format.h>

#include "verification/checks.hpp"

namespace halocline {
namespace {

constexpr std::array<std::pair<MatmulVariant, const char*>, 5> matmul_variants{{
    {MatmulVariant::naive, "naive"},
    {MatmulVariant::tiles_of_16, "tiles of 16"},
    {MatmulVariant::tiles_of_32, "tiles of 32"},
    {MatmulVariant::registers, "register tiles"},
    {MatmulVariant::library, "cuBLAS"},
}};

/// The product in double precision. An entry's error is divided by the 2-norm of its row of the
/// left factor times the 2-norm of its column of the right. By Cauchy-Schwarz, that bounds the sum
/// of its terms' magnitudes.
class ReferenceProduct {
 public:
  template <class Real>
  ReferenceProduct(const std::vector<Real>& left, const std::vector<Real>& right, const Index3& size)
      : entries_(size[0] * size[2]), row_squares_(size[0]), column_squares_(size[2]) {
    const Index rows = size[0];
    const Index inner = size[1];
    const Index columns = size[2];
    constexpr Index band = 8;  // Rows that share one pass over the right factor.
#pragma omp parallel for schedule(static)
    for (Index first = 0; first < rows; first += band) {
      for (Index k = 0; k < inner; ++k) {
        for (Index i = first; i < std::min(first + band, rows); ++i) {
          const double factor = left[i * inner + k];
          row_squares_[i] += factor * factor;
          for (Index j = 0; j < columns; ++j) entries_[i * columns + j] += factor * right[k * columns + j];
        }
      }
    }
    for (Index index = 0; index < inner * columns; ++index)
      column_squares_[index % columns] += static_cast<double>(right[index]) * right[index];
  }

  template <class Real>
  double error_of(const std::vector<Real>& product) const {
    const Index columns = std::ssize(column_squares_);
    return largest_error(std::ssize(product), [&](Index index) {
      return (product[index] - entries_[index]) /
             std::sqrt(row_squares_[index / columns] * column_squares_[index % columns]);
    });
  }

 private:
  std::vector<double> entries_;
  std::vector<double> row_squares_;
  std::vector<double> column_squares_;
};

template <class Real>
void check_products(Workbench& bench, const Index3& size, Precision precision, CheckResults& results) {
  const auto left = bench.random<Real>(size[0] * size[1]);
  const auto right = bench.random<Real>(size[1] * size[2]);
  const ReferenceProduct reference(left, right, size);
  const auto device_left = bench.upload(left, size[1]);
  const auto device_right = bench.upload(right, size[2]);

  double naive_rate = 0;
  for (const auto& entry : matmul_variants) {
    const MatmulVariant variant = entry.first;
    CheckResult& result = results.emplace_back();
    result.variant = fmt::format("{}, {}", name_of(precision), entry.second);
    result.unit = "GFLOP/s";
    if (variant == MatmulVariant::library) result.why_skipped = bench.kernels().why_no_library().value_or("");
    if (result.skipped()) continue;

    const auto device_result = bench.allocate<Real>(size[0], size[2]);
    const Product<Real> job{device_left, device_right, device_result};
    result.rate =
        bench.rate(2 * static_cast<double>(product(size)), [&] { bench.kernels().multiply(job, variant); });
    result.error = reference.error_of(bench.download(device_result));
    result.tolerance = summation_bound<Real>(size[1]) + summation_bound<double>(size[1]);
    if (variant == MatmulVariant::naive) naive_rate = result.rate;
    result.yardstick = "naive";
    result.yardstick_rate = naive_rate;
  }
}

}  // namespace

CheckResults check_matmul(Workbench& bench, const Index3& size) {
  CheckResults results;
  check_products<float>(bench, size, Precision::float32, results);
  check_products<double>(bench, size, Precision::float64, results);
  return results;
}

}  // namespace halocline
