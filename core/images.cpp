#include "core/images.hpp"

namespace halocline {

std::vector<Image> images_of(const Grid& grid, const Box& box, const Stagger& stagger) {
  std::vector<Image> images{{box, box}};
  for (int axis = 0; axis < axis_count; ++axis) {
    const Index end = grid.cells[axis] + (grid.walled[axis] && stagger[axis] ? 1 : 0);
    std::vector<Image> finer;
    for (Index first = box.lower[axis], length = 0; first < box.upper[axis]; first += length) {
      const Index start = first >= 0 && first < end ? first : grid.image(axis, first);
      length = grid.walled[axis] && start != first ? 1 : std::min(end - start, box.upper[axis] - first);
      for (const Image& image : images)
        finer.push_back({image.part.with_range(axis, first, first + length),
                         image.original.with_range(axis, start, start + length)});
    }
    images = std::move(finer);
  }
  return images;
}

}  // namespace halocline
