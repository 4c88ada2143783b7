#include "physics/feature_search.hpp"

#include <algorithm>

#include "physics/feature_probe.hpp"

namespace halocline {
namespace {

/// Over a cell. A Gaussian this rough near its peak has a sigma of 0.7 cells, and its samples still add up
/// right.
constexpr double resolved_roughness = 2;

/// In FeatureProbe::work. It comes to a few tenths of a second.
constexpr double work_limit = 1 << 23;

/// A feature whose rough cells outnumber this is large enough for its samples to add up well.
constexpr std::size_t most_cells_to_weigh = 512;
constexpr double tolerated_share_of_amount = 0.25;

/// Goes down from the whole lattice to the cells in which the expression is rough.
class FeatureSearch {
 public:
  FeatureSearch(const Expression& expression, Quantity quantity, const Lattice& lattice, const Moment& moment)
      : lattice_(lattice),
        inputs_(expression.inputs()),
        quantity_(quantity),
        probe_(expression, quantity, lattice, moment) {}

  std::optional<UnseenFeature> find(double effort) {
    search(lattice_.box(), effort * work_limit);
    const bool can_weigh =
        quantity_ == Quantity::density && is_complete_ && rough_.size() <= most_cells_to_weigh;
    return found_ || !can_weigh ? found_ : weigh();
  }

 private:
  /// Stops when the probe's work reaches `limit`. What the first half leaves of its share goes to the second.
  void search(const Box& box, double limit) {
    const ExpressionBounds bounds = probe_.bounds_over(lattice_.extent(box));
    if (bounds.roughness <= resolved_roughness || probe_.is_negligible(bounds.range)) {
      smooth_amount_ += bounds.range.magnitude() * static_cast<double>(box.volume());
      return;
    }
    std::optional<int> axis = axis_to_halve(box, bounds.rough_in);
    if (!axis) axis = axis_to_halve(box, inputs_);
    if (!axis) {
      if (rough_.size() <= most_cells_to_weigh) rough_.push_back(box);
      found_ = probe_.examine(box.lower);
      return;
    }
    const auto [first, second] = box.halves(*axis);
    search(first, (probe_.work() + limit) / 2);
    if (probe_.work() >= limit) is_complete_ = false;
    if (!found_ && probe_.work() < limit) search(second, limit);
  }

  std::optional<UnseenFeature> weigh() {
    double sampled = smooth_amount_;
    double actual = smooth_amount_;
    for (const Box& box : rough_) {
      // The expression does not vary among the cells of such a box.
      const auto cells = static_cast<double>(box.volume());
      sampled += cells * std::abs(probe_.sample(box.lower));
      actual += cells * probe_.mean_magnitude(box.lower);
    }
    if (!(actual > 0 && std::abs(sampled - actual) > tolerated_share_of_amount * actual)) return {};
    return UnseenFeature{UnseenFeature::Kind::wrong_amount,
                         lattice_.position(rough_[rough_.size() / 2].lower), sampled / actual};
  }

  const Lattice& lattice_;
  Variables inputs_;
  Quantity quantity_;
  FeatureProbe probe_;
  std::optional<UnseenFeature> found_;
  std::vector<Box> rough_;
  double smooth_amount_ = 0;  ///< A bound on the sum of the magnitudes in all other cells.
  bool is_complete_ = true;
};

}  // namespace

std::optional<UnseenFeature> find_unseen_feature(const Expression& expression, Quantity quantity,
                                                 const Lattice& lattice, const Moment& moment,
                                                 double effort) {
  if (!expression.inputs().contains_position()) return {};
  std::optional<UnseenFeature> feature = FeatureSearch(expression, quantity, lattice, moment).find(effort);
  if (feature) feature->position = lattice.in_space(feature->position);
  return feature;
}

}  // namespace halocline
