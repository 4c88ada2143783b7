// The region that a material's `where` describes.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/case.hpp"

namespace halocline {

/// For each of some cells or positions, whether it is inside a shape.
using InsideFlags = std::vector<std::uint8_t>;

/// A stretch of a grid line that starts on one side of a shape's surface and ends on the other.
struct Segment {
  Position start{};
  int axis = 0;
  double end = 0;  ///< Along the axis.
  bool starts_inside = false;
};

/// Where a line along an axis meets a shape's surface.
struct SurfacePoint {
  Position position{};
  int axis = 0;
};

/// Any thread may use a shape. No answer depends on what else is asked in the same call. Every failure is an
/// InputError that names the material.
class Shape {
 public:
  /// A face that the surface all but grazes counts with this cosine.
  static constexpr double least_cosine = 1.0 / 64;

  static std::unique_ptr<Shape> of_condition(const RunSettings& setup, const std::string& key,
                                             const Expression& condition);
  static std::unique_ptr<Shape> of_surface(const RunSettings& setup, const std::string& key,
                                           const SurfaceFile& source);
  static std::unique_ptr<Shape> of_labels(const RunSettings& setup, const LabelledCells& source);

  virtual ~Shape() = default;

  /// Says that all cells of a box of any size will be asked for, so that all threads can fetch them first.
  virtual void prepare(const Box& /*box*/) const {}

  /// Whether the cells of a box are wholly inside or wholly outside, if that is quick to tell.
  virtual std::optional<bool> covers(const Box& /*box*/) const { return {}; }

  /// For the centres of a box within the grid, with x fastest.
  virtual InsideFlags contains(const Box& box) const = 0;

  /// For positions within the grid that are close together.
  virtual InsideFlags contains(std::span<const Position> positions) const = 0;

  /// False for a shape that consists of whole cells. Such a shape must not be asked to locate its surface.
  virtual bool is_located_between_centres() const { return true; }

  /// The coordinate at which each segment meets the surface.
  virtual std::vector<double> locate(std::span<const Segment> segments) const = 0;

  /// The cosine of the angle between the surface's normal and each point's axis.
  virtual std::vector<double> cosines(std::span<const SurfacePoint> points) const = 0;

  /// The uncertainty of the surface's coordinates, relative to their magnitude.
  virtual double precision() const { return 8 * std::numeric_limits<double>::epsilon(); }

  /// Of the data that are neither in the case's text nor in one of its fields.
  virtual std::optional<std::uint64_t> checksum() const { return {}; }
};

}  // namespace halocline
