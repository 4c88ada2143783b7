#include "io/input/field_sampler.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/input/file_field.hpp"

namespace halocline {
namespace {

template <class Action>
void naming_the_key(const RunSettings& setup, const FieldInput& input, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    throw setup.keys.error(input.key, error.what());
  }
}

/// The offset of the first value that is not finite, if there is one.
template <class Real>
std::optional<Index> first_non_finite(const Real* values, Index count) {
  // x * 0 is NaN if x is infinite or NaN, and otherwise zero. So a sum, which vectorises, tests all values.
  Real zero_or_nan = 0;
#pragma omp parallel for simd reduction(+ : zero_or_nan) if (parallel : count >= cpu::least_threaded_cells)
  for (Index i = 0; i < count; ++i) zero_or_nan += values[i] * 0;
  if (zero_or_nan == 0) return {};
  return std::find_if(values, values + count, [](Real value) { return !std::isfinite(value); }) - values;
}

/// A part of a box that may lie outside the grid, and the box of the same shape inside the grid from
/// which it takes its values.
struct Image {
  Box part;
  Box original;
};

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

}  // namespace

std::string describe_position(const Grid& grid, const Index3& cell, const Stagger& stagger) {
  std::string text;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    text += fmt::format(
        "{}{} = {:g}", axis == 0 ? "" : ", ", axis_names[axis],
        stagger[axis] ? grid.edge(axis, cell[axis]) : grid.centre(axis, grid.image(axis, cell[axis])));
  }
  return text;
}

HostField sample_with_images(const Grid& grid, const Box& box, const Stagger& stagger,
                             const std::function<void(const FieldView&)>& produce) {
  HostField whole(box);
  for (const Image& image : images_of(grid, box, stagger)) {
    if (image.part == box) {
      produce(FieldView::packed(whole.view().data, image.original, Precision::float64));
      break;
    }
    HostField piece(image.part);
    produce(FieldView::packed(piece.view().data, image.original, Precision::float64));
    cpu::copy({piece.view(), whole.view(), image.part});
  }
  return whole;
}

FieldSampler::FieldSampler(const RunSettings& setup, const FieldInput& input) : setup_(setup), input_(input) {
  if (input.is_from_file())
    naming_the_key(setup, input, [&] { file_ = std::make_shared<FileField>(*input.dataset(), setup.grid); });
}

HostField FieldSampler::sample(const Box& box, const Stagger& stagger) const {
  return sample_on(setup_.grid, box, stagger);
}

HostField FieldSampler::sample_corners(const Box& box) const {
  // Treating x and y as walled keeps the last corner from wrapping around to the first.
  Grid open = setup_.grid;
  open.walled = {true, true, false};
  return sample_on(open, box, {true, true, false});
}

HostField FieldSampler::sample_on(const Grid& grid, const Box& box, const Stagger& stagger) const {
  for (int axis = 0; axis < axis_count && file_; ++axis) {
    if (stagger[axis]) return average_to_faces(grid, box, stagger, axis);
  }
  return sample_with_images(grid, box, stagger, [&](const FieldView& slab) { fill(slab, stagger); });
}

InputError FieldSampler::error_at(const Index3& cell, const std::string& problem,
                                  const std::string& rule) const {
  const std::string where = input_.constant() ? "" : " at " + describe_position(setup_.grid, cell);
  return setup_.keys.error(input_.key, fmt::format("{}{}; {}", problem, where, rule));
}

void FieldSampler::fill(const FieldView& slab, const Stagger& stagger) const {
  if (file_) {
    naming_the_key(setup_, input_, [&] { file_->fill(slab); });
  } else {
    cpu::sample(*input_.expression(), setup_.grid, 0, slab, stagger);
  }
  const std::optional<Index> offset = with_real_type(slab.precision, [&]<class Real>(Real) {
    return first_non_finite(slab.at<Real>(slab.box.lower), slab.box.volume());
  });
  if (!offset) return;
  const Index3 cell = shifted(slab.box.row_start(*offset / slab.pitch), 0, *offset % slab.pitch);
  throw setup_.keys.error(
      input_.key, fmt::format("the field is not finite in {} precision at {}; it must be everywhere",
                              name_of(slab.precision), describe_position(setup_.grid, cell, stagger)));
}

HostField FieldSampler::average_to_faces(const Grid& grid, const Box& box, Stagger stagger, int axis) const {
  stagger[axis] = false;
  const HostField centres = sample_on(grid, box.grown(shifted({}, axis, 2)), stagger);
  return {box, [&](const Index3& cell) {
            const auto at = [&](Index offset) { return centres[shifted(cell, axis, offset)]; };
            if (grid.walled[axis] && cell[axis] == 0) return at(0) + (at(0) - at(1)) / 2;
            if (grid.walled[axis] && cell[axis] == grid.cells[axis]) return at(-1) + (at(-1) - at(-2)) / 2;
            return (at(-1) + at(0)) / 2;
          }};
}

}  // namespace halocline
