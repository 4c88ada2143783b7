#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/field_input.hpp"
#include "core/run_settings.hpp"
#include "io/input/cell_mask.hpp"
#include "kernels/cpu/fields/host_field.hpp"

namespace halocline {

class FileField;

/// The coordinates of a position, a cell or a face as text, such as "x = 0.25, y = 1".
std::string describe_position(const Grid& grid, const Position& position);
std::string describe_position(const Grid& grid, const Index3& cell, const Stagger& stagger = {});

/// The values on a box that may reach beyond the grid. `produce` is asked only for parts inside the grid,
/// which include the faces on walls. A cell outside takes the value of its periodic image or, beyond a wall,
/// of the nearest cell inside.
HostField sample_with_images(const Grid& grid, const Box& box, const Stagger& stagger,
                             const std::function<void(const FieldView&)>& produce);

/// Evaluates or reads any part of one of a case's fields, on the host. Every failure, including a value that
/// is not finite, is an InputError that names the field's key.
class FieldSampler {
 public:
  /// In the `ignored` cells, a value that is missing or not finite is no fault, and becomes zero.
  FieldSampler(const RunSettings& setup, const FieldInput& input, CellMask ignored = {});

  /// Fills a packed view within the grid, with the values that `sample` would give.
  void fill(const FieldView& slab, const Stagger& stagger = {}) const;

  /// The values on any box, which may reach beyond the grid. An expression is evaluated directly
  /// at the centres or faces. A file holds values at cell centres, which are interpolated to faces
  /// and extrapolated to walls.
  HostField sample(const Box& box, const Stagger& stagger = {}) const;

  /// The values at the corners of cells, in 2D. Even on a periodic axis, the last corner is evaluated at its
  /// own position and is not a copy of the first.
  HostField sample_corners(const Box& box) const;

  /// The error "`problem` at x = ..., y = ...; `rule`".
  InputError error_at(const Index3& cell, const std::string& problem, const std::string& rule) const;

 private:
  HostField sample_on(const Grid& grid, const Box& box, const Stagger& stagger) const;
  HostField average_to_faces(const Grid& grid, const Box& box, Stagger stagger, int axis) const;

  const RunSettings& setup_;
  const FieldInput& input_;
  CellMask ignored_;
  std::shared_ptr<const FileField> file_;  ///< Null for an expression.
};

}  // namespace halocline
