// The checks on 8-bit images, against references that are not rounded.
#include "verification/checks.hpp"

namespace halocline {
namespace {

/// Half a grey level for the rounding to 8 bits, plus the reference's own round-off.
constexpr double rounding_tolerance = 0.5 + 1e-9;

/// Gives the sum over any rectangle of an image from four entries.
class SummedAreas {
 public:
  SummedAreas(const std::vector<std::uint8_t>& image, Index width, Index height)
      : width_(width), height_(height), sums_((width + 1) * (height + 1)) {
    for (Index y = 0; y < height; ++y) {
      for (Index x = 0; x < width; ++x)
        sums_[offset(x + 1, y + 1)] = image[y * width + x] + at(x, y + 1) + at(x + 1, y) - at(x, y);
    }
  }

  double mean_around(Index x, Index y, Index radius) const {
    const Index left = std::max<Index>(x - radius, 0);
    const Index right = std::min(x + radius + 1, width_);
    const Index top = std::max<Index>(y - radius, 0);
    const Index bottom = std::min(y + radius + 1, height_);
    return static_cast<double>(at(right, bottom) - at(left, bottom) - at(right, top) + at(left, top)) /
           static_cast<double>((right - left) * (bottom - top));
  }

 private:
  Index offset(Index x, Index y) const { return y * (width_ + 1) + x; }
  Index at(Index x, Index y) const { return sums_[offset(x, y)]; }

  Index width_;
  Index height_;
  std::vector<Index> sums_;
};

}  // namespace

CheckResults check_greyscale(Workbench& bench, const Index3& size) {
  const Index pixels = size[0] * size[1];
  const auto colours = bench.random<std::uint8_t>(3 * pixels);
  const auto device_colours = bench.upload(colours);
  const auto device_grey = bench.allocate<std::uint8_t>(pixels);
  const Greyscale job{device_colours.data(), device_grey.data(), pixels};
  const double rate = bench.rate(4 * static_cast<double>(pixels), [&] { bench.kernels().convert(job); });
  const auto grey = bench.download(device_grey);
  const double error = largest_error(pixels, [&](Index i) {
    return grey[i] - (0.21 * colours[3 * i] + 0.71 * colours[3 * i + 1] + 0.07 * colours[3 * i + 2]);
  });
  return {{.variant = "8-bit RGB", .error = error, .tolerance = rounding_tolerance, .rate = rate}};
}

CheckResults check_blur(Workbench& bench, const Index3& size) {
  const Index width = size[0];
  const Index pixels = width * size[1];
  const auto image = bench.random<std::uint8_t>(pixels);
  const auto device_image = bench.upload(image);
  const auto device_sums = bench.allocate<std::uint32_t>(pixels);
  const auto device_blurred = bench.allocate<std::uint8_t>(pixels);
  const Blur job{device_image.data(), device_sums.data(), device_blurred.data(), width, size[1], size[2]};
  const double rate = bench.rate(2 * static_cast<double>(pixels), [&] { bench.kernels().blur(job); });
  const auto blurred = bench.download(device_blurred);
  const SummedAreas areas(image, width, size[1]);
  const double error = largest_error(
      pixels, [&](Index i) { return blurred[i] - areas.mean_around(i % width, i / width, size[2]); });
  return {{.variant = "8-bit box", .error = error, .tolerance = rounding_tolerance, .rate = rate}};
}

}  // namespace halocline
