#include "verification/checks.hpp"

namespace halocline {
namespace {

/// The squared distance. It is exact for integers, and computed in double precision for floats.
template <class Value>
auto reference_square(const Value* point, const std::vector<Value>& query) {
  std::conditional_t<std::is_integral_v<Value>, __int128_t, double> total = 0;
  for (std::size_t k = 0; k < query.size(); ++k) {
    const auto difference = static_cast<decltype(total)>(point[k]) - query[k];
    total += difference * difference;
  }
  return total;
}

double relative_error(long double value, long double expected) {
  return value == expected ? 0 : static_cast<double>((value - expected) / expected);
}

template <class Value>
void check_distances(Workbench& bench, const Index3& size, const std::string& type, CheckResults& results) {
  using Job = Distances<Value>;
  constexpr bool exact = std::is_integral_v<Value>;
  const Index rows = size[0];
  const Index columns = size[1];
  const auto points = bench.random<Value>(rows * columns);
  const auto query = bench.random<Value>(columns);
  const auto device_points = bench.upload(points, columns);
  const auto device_query = bench.upload(query);
  const auto device_squared = bench.allocate<typename Job::Sum>(rows);
  const auto device_plain = bench.allocate<typename Job::Root>(rows);
  const Job job{device_points, device_query.data(), device_squared.data(), device_plain.data()};

  const std::size_t bytes = points.size() * sizeof(Value);
  CheckResult result{.variant = type + ", squared", .yardstick = "copy"};
  result.yardstick_rate = bench.copy_rate(device_points.data, bytes);
  result.rate = bench.rate(static_cast<double>(bytes + device_squared.bytes() + device_plain.bytes()),
                           [&] { bench.kernels().measure(job); });
  const auto squared = bench.download(device_squared);
  const auto plain = bench.download(device_plain);

  std::vector<decltype(reference_square(points.data(), query))> expected(rows);
  result.error = largest_error(rows, [&](Index row) {
    expected[row] = reference_square(&points[row * columns], query);
    if constexpr (exact)
      return static_cast<__int128_t>(squared[row] - expected[row]);
    else
      return relative_error(squared[row], expected[row]);
  });
  // Each term adds three rounding errors: the difference's, which squaring doubles, and the square's own.
  result.tolerance = exact ? 0 : summation_bound<float>(columns) + 3 * unit_round_off<float>;
  results.push_back(result);

  result.variant = type + ", plain";
  result.error = largest_error(rows, [&](Index row) {
    return relative_error(plain[row], std::sqrt(static_cast<long double>(expected[row])));
  });
  // The root halves the error of the square, and adds a conversion and a rounding.
  result.tolerance = result.tolerance / 2 + 2 * unit_round_off<typename Job::Root>;
  results.push_back(result);
}

}  // namespace

CheckResults check_distance(Workbench& bench, const Index3& size) {
  CheckResults results;
  check_distances<std::int32_t>(bench, size, "integer", results);
  check_distances<float>(bench, size, "float", results);
  return results;
}

}  // namespace halocline
