#include "solver/transport/schemes/wall_error.hpp"

#include <algorithm>
#include <cmath>

namespace halocline {
namespace {

constexpr Index slices = 8;

bool follows_a_table(const Wall& wall) {
  return std::ranges::any_of(wall.parts, [](const WallPart& part) {
    return part.datum.calls_data_of(Variable::t) || part.transfer.calls_data_of(Variable::t);
  });
}

/// Compares a patch's data with their line over a step. The line has their integral, so only their timing can
/// be wrong. The comparison is of means over parts of the step, which no pulse can slip between.
class LineComparison {
 public:
  LineComparison(const BoundaryPatch& patch, const TimeSteps& step, const Range& range,
                 double spectral_radius)
      : patch_(patch),
        step_(step),
        line_(patch.closures(step)),
        range_(range),
        spectral_radius_(spectral_radius) {}

  /// A formula's departure from the line is taken to last for the whole step. A table's counts only for as
  /// long as it is seen to last, or the noise in a record would shorten every step to a row.
  double error() const {
    if (follows_a_table(patch_.wall())) return std::max(in_slices(step_.length / slices), just_before_end());
    return std::max({near(-almost_half), near(almost_half), in_slices(step_.length), just_before_end()});
  }

  double error_at_end() const {
    return std::max(follows_a_table(patch_.wall()) ? 0 : near(almost_half), just_before_end());
  }

 private:
  /// The samples stop just short of the step's ends, where the data may jump.
  static constexpr double almost_half = 0.499;

  double near(double offset) const {
    return effect(patch_.closures(middle() + offset * step_.length), offset, step_.length);
  }

  double in_slices(double duration) const {
    const Index at_once = patch_.count() <= (1 << 16) ? slices : 1;  // To bound the memory.
    TimeSteps some{.anchor = middle() - step_.length / 2,
                   .length = step_.length / slices,
                   .count = at_once,
                   .window = slices};
    double error = 0;
    for (; some.first < slices; some.first += at_once) {
      const BoundaryPatch::Closures means = patch_.closures(some);
      for (Index i = 0; i < at_once; ++i) {
        const double offset = (static_cast<double>(some.first + i) + 0.5) / slices - 0.5;
        error = std::max(
            error, effect(std::span(means).subspan(i * patch_.count(), patch_.count()), offset, duration));
      }
    }
    return error;
  }

  /// What enters just before the end has had no time to spread, and so counts for more. The parts shrink
  /// towards the end, down to a cell's diffusion time.
  double just_before_end() const {
    double error = 0;
    for (double share = 0.25 / slices; diffusion_times(share * step_.length) > 0.25; share /= 4) {
      const TimeSteps last{.anchor = middle() + (0.5 - share) * step_.length, .length = share * step_.length};
      error = std::max(error, effect(patch_.closures(last), 0.5 - share / 2, last.length));
    }
    return error;
  }

  /// Let r be `duration` over a cell's diffusion time. An error e in a ghost that lasts so long moves its
  /// cell by about e r for r < 1, and by e sqrt(r) otherwise. `offset` is in steps from the middle of the
  /// step.
  double effect(std::span<const WallClosure<double>> actual, double offset, double duration) const {
    const double amplification = std::min(diffusion_times(duration), std::sqrt(diffusion_times(duration)));
    double largest = 0;
    for (std::size_t i = 0; i < actual.size(); ++i)
      largest = std::max(largest, largest_effect(actual[i], line_[i].after(offset), range_, amplification));
    return largest;
  }

  double middle() const { return step_.middle_of(step_.first); }
  double diffusion_times(double duration) const { return duration * spectral_radius_ / 2; }

  const BoundaryPatch& patch_;
  TimeSteps step_;
  BoundaryPatch::Closures line_;
  Range range_;
  double spectral_radius_;
};

double greatest_over_walls(const SchemeParts& parts, const TimeSteps& step, const Range& range,
                           double (LineComparison::*measure)() const) {
  if (!parts.walls.change()) return 0;
  double error = 0;
  parts.walls.for_each_changing([&](std::size_t number) {
    const LineComparison comparison(parts.walls.patch(number), step, range, parts.medium.spectral_radius);
    error = std::max(error, (comparison.*measure)());
  });
  return parts.subdomain.communicator().max(error);
}

}  // namespace

double error_at_walls(const SchemeParts& parts, const TimeSteps& step, const Range& range) {
  return greatest_over_walls(parts, step, range, &LineComparison::error);
}

double error_at_walls_at_end(const SchemeParts& parts, const TimeSteps& step, const Range& range) {
  return greatest_over_walls(parts, step, range, &LineComparison::error_at_end);
}

}  // namespace halocline
