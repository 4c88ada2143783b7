// The shape that consists of the cells with certain labels in a file.
#include <stdexcept>

#include "io/input/field_sampler.hpp"
#include "physics/materials/inside_cache.hpp"

namespace halocline {
namespace {

class LabelShape final : public Shape {
 public:
  LabelShape(const RunSettings& setup, const LabelledCells& source)
      : grid_(setup.grid),
        labels_(source.labels),
        image_(setup, source.image),
        cache_(grid_.box(), [this](const Box& box) { return read(box); }) {}

  void prepare(const Box& box) const override { cache_.prepare(box); }
  InsideFlags contains(const Box& box) const override { return cache_.contains(box); }

  InsideFlags contains(std::span<const Position> positions) const override {
    Box around;
    for (const Position& position : positions) around = around.hull(Box::of_cell(grid_.cell_at(position)));
    if (positions.empty()) return {};
    const InsideFlags of_cells = contains(around);
    InsideFlags inside(positions.size());
    std::ranges::transform(positions, inside.begin(), [&](const Position& one) {
      return of_cells[around.offset_of(grid_.cell_at(one))];
    });
    return inside;
  }

  bool is_located_between_centres() const override { return false; }

  std::vector<double> locate(std::span<const Segment> /*segments*/) const override {
    throw std::logic_error("labels change only at faces");
  }

  std::vector<double> cosines(std::span<const SurfacePoint> points) const override {
    std::vector<double> ones(points.size(), 1);
    return ones;
  }

 private:
  InsideFlags read(const Box& box) const {
    const HostField values = image_.sample(box);
    InsideFlags inside(box.volume());
    if (labels_.size() == 1) {
      std::ranges::transform(values.values(), inside.begin(),
                             [label = labels_.front()](double value) { return value == label; });
    } else {
      std::ranges::transform(values.values(), inside.begin(), [&](double value) { return is_label(value); });
    }
    return inside;
  }

  bool is_label(double value) const { return std::ranges::binary_search(labels_, value); }

  const Grid& grid_;
  const std::vector<double>& labels_;  ///< In rising order.
  FieldSampler image_;
  InsideCache cache_;
};

}  // namespace

std::unique_ptr<Shape> Shape::of_labels(const RunSettings& setup, const LabelledCells& source) {
  return std::make_unique<LabelShape>(setup, source);
}

}  // namespace halocline
