#include "io/input/axis_matching.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "core/errors.hpp"

namespace halocline {
namespace {

std::string letters_of(const std::vector<int>& axes) {
  std::string letters;
  for (const int axis : axes) letters += axis_names[axis];
  return letters;
}

/// Dimensions and axes of length 1 have no order, so only the longer ones are matched.
class AxisMatcher {
 public:
  AxisMatcher(const StoredArray& array, const DatasetReference& source, const Grid& grid)
      : array_(array), dimensions_(array.dimensions()), source_(source), grid_(grid) {
    for (int axis = grid.dimensions - 1; axis >= 0; --axis) {
      if (grid.cells[axis] > 1) long_axes_.push_back(axis);
    }
    for (std::size_t position = 0; position < dimensions_.size(); ++position) {
      if (dimensions_[position].length != 1) kept_.push_back(position);
    }
    if (kept_.size() < long_axes_.size()) refuse_shape("");
    set_aside_extra_dimensions();
  }

  AxisMatch match() const {
    const std::vector<int> order = source_.axes.empty() ? order_by_names() : order_given();
    if (!fits(order)) refuse_shape(advise_on_order());
    AxisMatch match{.part = picked_cell(), .warnings = {}};
    for (std::size_t number = 0; number < kept_.size(); ++number) {
      match.dimension_of[order[number]] = kept_[number];
      match.part.count[kept_[number]] = kept(number).length;
    }
    if (source_.axes.empty()) match.warnings = doubts_about(order);
    return match;
  }

 private:
  const Dimension& kept(std::size_t number) const { return dimensions_[kept_[number]]; }
  bool is_long_axis(std::optional<int> axis) const {
    return axis && std::ranges::count(long_axes_, *axis) > 0;
  }

  /// `index` picks from time if it can, then from what is no axis of the grid, and then from the slowest.
  void set_aside_extra_dimensions() {
    const auto claim_to_stay = [&](std::size_t position) {
      return std::pair(!dimensions_[position].is_time, is_long_axis(dimensions_[position].axis));
    };
    while (kept_.size() > long_axes_.size()) {
      const auto weakest = std::ranges::min_element(kept_, {}, claim_to_stay);
      extra_.push_back(*weakest);
      kept_.erase(weakest);
    }
  }

  std::vector<int> order_given() const {
    std::vector<int> order = source_.axes;
    std::erase_if(order, [&](int axis) { return !is_long_axis(axis); });
    if (order.size() != long_axes_.size() || std::ranges::max(source_.axes) >= grid_.dimensions) {
      throw Error(fmt::format("axes must name each of the grid's axes, slowest first, such as {}, not {}",
                              grid_.dimensions == 3 ? "zyx" : "yx", letters_of(source_.axes)));
    }
    return order;
  }

  /// The axis that the file gives a kept dimension, unless it gives another the same.
  std::optional<int> named_axis(std::size_t number) const {
    const auto is_alike = [&](std::size_t other) { return dimensions_[other].axis == kept(number).axis; };
    return std::ranges::count_if(kept_, is_alike) == 1 ? kept(number).axis : std::nullopt;
  }

  /// If all dimensions are named, they keep the order x, y, z even where the grid calls them otherwise, so a
  /// section in x and z has its z along the y of a 2D grid. Otherwise a name that the grid has decides, and
  /// the other dimensions take the axes that are left, with those of no name where a y would be.
  std::vector<int> order_by_names() const {
    std::vector<std::size_t> waiting(kept_.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    const bool all_named =
        std::ranges::all_of(waiting, [&](std::size_t one) { return named_axis(one).has_value(); });
    constexpr int y_axis = 1;  // An unnamed dimension sorts between x and z.
    std::ranges::stable_sort(waiting, std::greater{},
                             [&](std::size_t one) { return named_axis(one).value_or(y_axis); });
    std::vector<int> order(kept_.size());
    std::vector<int> left = long_axes_;
    for (std::size_t number = 0; number < kept_.size() && !all_named; ++number) {
      if (!is_long_axis(named_axis(number))) continue;
      order[number] = *named_axis(number);
      std::erase(left, order[number]);
      std::erase(waiting, number);
    }
    for (std::size_t turn = 0; turn < waiting.size(); ++turn) order[waiting[turn]] = left[turn];
    return order;
  }

  bool fits(const std::vector<int>& order) const {
    return std::ranges::equal(order, kept_, [&](int axis, std::size_t position) {
      return grid_.cells[axis] == dimensions_[position].length;
    });
  }

  /// The values of `axes` under which the shape fits.
  std::vector<std::string> fitting_orders() const {
    std::vector<std::string> orders;
    std::vector<int> order = long_axes_;
    do {
      if (fits(order)) orders.push_back(letters_of(order));
    } while (std::ranges::prev_permutation(order).found);
    return orders;
  }

  std::string advise_on_order() const {
    const std::vector<std::string> orders = fitting_orders();
    if (orders.empty()) return "";
    return fmt::format("; it is transposed: to read it so, give 'axes: {}'",
                       fmt::join(orders, "' or 'axes: "));
  }

  std::string describe_shape() const {
    std::vector<std::string> items;
    for (const Dimension& dimension : dimensions_)
      items.push_back(
          fmt::format("{}{}{}", dimension.name, dimension.name.empty() ? "" : " = ", dimension.length));
    return fmt::format("{} has the shape [{}]", describe_dataset(source_), fmt::join(items, ", "));
  }

  [[noreturn]] void refuse_shape(const std::string& advice) const {
    std::vector<int> axes = source_.axes;
    for (int axis = grid_.dimensions - 1; axis >= 0 && source_.axes.empty(); --axis) axes.push_back(axis);
    std::vector<Index> wanted(axes.size());
    std::ranges::transform(axes, wanted.begin(), [&](int axis) { return grid_.cells[axis]; });
    throw Error(fmt::format("{}, but a grid of {} cells needs [{}] for the axes {}{}", describe_shape(),
                            grid_.describe(grid_.cells), fmt::join(wanted, ", "), letters_of(axes), advice));
  }

  /// The dimensions that the numbers of `index` are for. Those of length 1 may have one, and need not.
  std::vector<std::size_t> indexed_dimensions() const {
    std::vector<std::size_t> indexed = extra_;
    for (std::size_t position = 0; position < dimensions_.size(); ++position) {
      if (dimensions_[position].length == 1 && indexed.size() < source_.index.size())
        indexed.push_back(position);
    }
    std::ranges::sort(indexed);
    if (indexed.size() == source_.index.size()) return indexed;
    if (extra_.empty())
      throw Error(describe_shape() + ", with no further axis for index to pick from; leave index out");
    const std::string zeros = fmt::format("{}", fmt::join(std::vector<int>(extra_.size()), ", "));
    throw Error(fmt::format(
        "{}, which holds more than one field; pick one, as with 'index: {}', where -1 is the last",
        describe_shape(), extra_.size() == 1 ? zeros : "[" + zeros + "]"));
  }

  /// The field's first cell in the array.
  ArrayPart picked_cell() const {
    if (std::ranges::count(dimensions_, 0, &Dimension::length) > 0)
      throw Error(describe_shape() + ", and is empty");
    ArrayPart cell{std::vector<Index>(dimensions_.size(), 0), std::vector<Index>(dimensions_.size(), 1)};
    const std::vector<std::size_t> indexed = indexed_dimensions();
    for (std::size_t number = 0; number < indexed.size(); ++number) {
      const Index length = dimensions_[indexed[number]].length;
      const Index index = source_.index[number];
      if (index < -length || index >= length) {
        throw Error(fmt::format("{}, so index must be from {} to {}, not {}", describe_shape(), -length,
                                length - 1, index));
      }
      cell.start[indexed[number]] = wrap(index, length);
    }
    return cell;
  }

  std::vector<std::string> doubts_about(const std::vector<int>& order) const {
    std::vector<std::string> doubts;
    for (std::size_t number = 0; number < kept_.size(); ++number) {
      if (!kept(number).is_time) continue;
      doubts.push_back(
          fmt::format("{}, and its time is read as the grid's {}; if that is meant, give 'axes: {}'",
                      describe_shape(), axis_names[order[number]], letters_of(order)));
    }
    if (array_.is_from_matlab() && fitting_orders().size() > 1) doubts.push_back(matlab_doubt(order));
    return doubts;
  }

  /// meshgrid makes arrays whose first index is y and whose second is x.
  std::string matlab_doubt(const std::vector<int>& order) const {
    const std::string shown = letters_of({order.rbegin(), order.rend()});
    std::vector<int> other = order;
    std::swap(other[other.size() - 1], other[other.size() - 2]);
    const std::string alternative =
        fits(other)
            ? fmt::format("'axes: {}' if its rows and columns are the other way round, as from meshgrid",
                          letters_of(other))
            : fmt::format("the right one of {}", fmt::join(fitting_orders(), ", "));
    return fmt::format(
        "{} is from MATLAB, and its shape does not show the order of its axes; it is read as "
        "A({}); give 'axes: {}' if that is right, or {}",
        describe_dataset(source_), fmt::join(shown, ", "), letters_of(order), alternative);
  }

  const StoredArray& array_;
  const std::vector<Dimension>& dimensions_;
  const DatasetReference& source_;
  const Grid& grid_;
  std::vector<int> long_axes_;      ///< The grid's axes of more than one cell, slowest first.
  std::vector<std::size_t> kept_;   ///< The dimensions that become those axes.
  std::vector<std::size_t> extra_;  ///< The other long dimensions, from which `index` picks.
};

}  // namespace

AxisMatch match_axes(const StoredArray& array, const DatasetReference& source, const Grid& grid) {
  return AxisMatcher(array, source, grid).match();
}

}  // namespace halocline
