#include "core/box_routes.hpp"

#include "core/images.hpp"

namespace halocline {
namespace {

/// Given some cells of `image.original`, the cells of `image.part` that take their values from them.
Box part_for(const Image& image, const Box& originals) {
  Index3 shift{};
  for (int axis = 0; axis < axis_count; ++axis)
    shift[axis] = image.part.lower[axis] - image.original.lower[axis];
  return originals.moved(shift);
}

}  // namespace

BoxRoutes route_boxes(const Grid& grid, int rank, std::span<const Box> held, std::span<const Box> wanted) {
  BoxRoutes routes;
  const std::vector<Image> own_images = images_of(grid, wanted[rank]);
  for (int peer = 0; peer < std::ssize(held); ++peer) {
    const auto is_in_place = [&](const Image& image) { return peer == rank && image.part == image.original; };
    for (const Image& image : images_of(grid, wanted[peer])) {
      const Box box = image.original.intersection(held[rank]);
      if (!box.empty() && !is_in_place(image)) routes.sends.push_back({peer, box});
    }
    for (const Image& image : own_images) {
      const Box box = image.original.intersection(held[peer]);
      if (!box.empty() && !is_in_place(image)) routes.receives.push_back({peer, part_for(image, box)});
    }
  }
  return routes;
}

}  // namespace halocline
