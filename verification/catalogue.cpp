#include "verification/catalogue.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"
#include "verification/checks.hpp"

namespace halocline {
namespace {

/// For the memory estimates: the bytes of padding that each row of a pitched matrix may get.
constexpr double row_padding = 512;

// The default sizes are primes. On a GPU they are far beyond its caches. Each face of the halo is large
// enough to take a shared window.
// clang-format off
const std::array<Check, 10> catalogue{{
    {"vector-add", "C = A + B, in three mappings of elements to threads",
     {"elements"}, {33'554'393}, {2'097'143},
     [](double elements, double, double) { return 24 * elements; }, check_vector_add},
    {"matmul", "P = M N in single and double: naive, tiled, register-tiled and cuBLAS",
     {"rows", "inner", "columns"}, {2039, 521, 2029}, {257, 193, 211},
     [](double m, double k, double n) { return 8 * (m * k + k * n + 2 * m * n) + row_padding * (2 * m + k); },
     check_matmul},
    {"distance", "From a vector to each row of a matrix, for integers and floats",
     {"rows", "columns"}, {65'521, 1021}, {4093, 509},
     [](double rows, double columns, double) { return rows * (8 * columns + row_padding); }, check_distance},
    {"greyscale", "0.21 r + 0.71 g + 0.07 b on 8-bit pixels",
     {"width", "height"}, {6007, 4001}, {1279, 719},
     [](double width, double height, double) { return 4 * width * height; }, check_greyscale},
    {"blur", "A box blur that averages only the pixels inside the image",
     {"width", "height", "radius"}, {4099, 2053, 3}, {641, 479, 3},
     [](double width, double height, double) { return 10 * (width + 1) * (height + 1); }, check_blur},
    {"transfer", "Host to device and back, pinned and pageable",
     {"bytes"}, {67'108'859}, {8'388'593},
     [](double bytes, double, double) { return 5 * bytes; }, check_transfer},
    {"halo", "The solver's exchange by each route, every ghost cell checked",
     {"width", "height"}, {2053, 2039}, {523, 521},
     [](double width, double height, double) { return 24 * (width + 32) * (height + 32); }, check_halo},
    {"stencil", "The solver's tuned kernel against plain stepping and an exact decay",
     {"width", "height"}, {4099, 4093}, {521, 509},
     [](double width, double height, double) { return 24 * (width + 16) * height; }, check_stencil},
    {"multigrid", "The elliptic solver finds a known field, with and without inclusions",
     {"cells"}, {8'388'593}, {65'521},
     [](double cells, double, double) { return 200 * cells; }, check_multigrid},
    {"flow", "The flow solver follows a vortex whose velocity and pressure are known",
     {"cells"}, {8'388'593}, {65'521},
     [](double cells, double, double) { return 150 * cells; }, check_flow},
}};
// clang-format on

}  // namespace

Index3 Check::size_for(const std::vector<Index>& numbers, bool on_gpu) const {
  Index3 size = on_gpu ? gpu_size : cpu_size;
  for (std::size_t i = 0; i < size_names.size() && !numbers.empty(); ++i) {
    const bool is_radius = size_names[i] == "radius";
    if (i < numbers.size() || !is_radius) size[i] = numbers[std::min(i, numbers.size() - 1)];
    if (size[i] < (is_radius ? 0 : 1))
      throw InputError(fmt::format("--size: {} cannot have {} {}", name, size[i], size_names[i]));
    // The kernels use 32 bits for an index along a side, and for the sum of a row of pixels.
    if (constexpr Index most = 1 << 24; size_names.size() > 1 && size[i] > most) {
      throw InputError(
          fmt::format("--size: {} takes at most {} for its {}; name the checks that the size is for", name,
                      most, size_names[i]));
    }
  }
  return size;
}

std::string Check::describe(const Index3& size) const {
  if (size_names.back() == "radius") return fmt::format("{}x{}, radius {}", size[0], size[1], size[2]);
  return fmt::format("{}", fmt::join(size.begin(), size.begin() + std::ssize(size_names), "x"));
}

double Check::bytes(const Index3& size) const {
  return host_bytes(static_cast<double>(size[0]), static_cast<double>(size[1]), static_cast<double>(size[2]));
}

CheckResults Check::run(Workbench& bench, const Index3& size) const {
  CheckResults results = function(bench, size);
  for (CheckResult& result : results) {
    result.check = name;
    result.size = describe(size);
  }
  return results;
}

std::span<const Check> all_checks() { return catalogue; }

const Check& find_check(const std::string& name) {
  std::vector<std::string> names;
  for (const Check& check : catalogue) {
    if (check.name == lower_case(name)) return check;
    names.emplace_back(check.name);
  }
  throw InputError(fmt::format("there is no check '{}'; {}", name, suggest(name, names)));
}

}  // namespace halocline
