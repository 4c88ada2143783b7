#pragma once

#include <functional>
#include <optional>

#include "core/run_settings.hpp"
#include "io/input/dataset_reader.hpp"
#include "kernels/cpu/fields/host_field.hpp"

namespace halocline {

/// "x = 0.25, y = 1".
std::string describe_position(const Grid& grid, const Index3& cell, const Stagger& stagger = {});

/// The values on a box that may reach beyond the grid. `produce` is asked only for parts inside the grid,
/// which include the faces on walls. A cell outside takes the value of its periodic image or, beyond a wall,
/// of the nearest cell inside.
HostField sample_with_images(const Grid& grid, const Box& box, const Stagger& stagger,
                             const std::function<void(const FieldView&)>& produce);

/// Produces any part of one of a case's fields on the host. Every fault, a value that is not finite
/// included, is an InputError about the field's key.
class FieldSampler {
 public:
  FieldSampler(const RunSettings& setup, const FieldInput& input);

  /// Fills a packed view within the grid, at cell centres.
  void fill(const FieldView& slab) const { fill(slab, {}); }

  /// Any box. An expression is evaluated where it is asked for. A file holds cell centres, which are averaged
  /// to faces, and extrapolated to walls.
  HostField sample(const Box& box, const Stagger& stagger = {}) const;

  /// At the corners of cells, in 2D. Even on a periodic axis the last corner has a value of its own.
  HostField sample_corners(const Box& box) const;

  /// The error "`problem` at x = ..., y = ...; `rule`".
  InputError error_at(const Index3& cell, const std::string& problem, const std::string& rule) const;

 private:
  void fill(const FieldView& slab, const Stagger& stagger) const;
  HostField sample_on(const Grid& grid, const Box& box, const Stagger& stagger) const;
  HostField average_to_faces(const Grid& grid, const Box& box, Stagger stagger, int axis) const;

  const RunSettings& setup_;
  const FieldInput& input_;
  std::optional<DatasetReader> reader_;
};

}  // namespace halocline
