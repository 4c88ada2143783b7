#include "io/input/field_sampler.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/images.hpp"
#include "io/input/file_field.hpp"

namespace halocline {
namespace {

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

/// Whether a test holds for all the cells that a centre, a face or a corner touches.
bool holds_around(const CellTest& test, const Index3& index, const Stagger& stagger) {
  Box cells = Box::of_cell(index);
  for (int axis = 0; axis < axis_count; ++axis) cells.lower[axis] -= stagger[axis] ? 1 : 0;
  bool holds = true;
  cells.for_each_cell([&](const Index3& cell) { holds = holds && test(cell); });
  return holds;
}

/// Sets to zero those values that are not finite and that lie among masked cells.
template <class Real>
void clear_where_masked(const FieldView& slab, const Stagger& stagger, const CellMask& mask) {
  Box cells = slab.box;
  for (int axis = 0; axis < axis_count; ++axis) cells.lower[axis] -= stagger[axis] ? 1 : 0;
  const CellTest is_masked = mask(cells);
  slab.box.for_each_cell([&](const Index3& index) {
    Real& value = *slab.at<Real>(index);
    if (!std::isfinite(value) && holds_around(is_masked, index, stagger)) value = 0;
  });
}

}  // namespace

std::string describe_position(const Grid& grid, const Position& position) {
  std::string text;
  for (int axis = 0; axis < grid.dimensions; ++axis)
    text += fmt::format("{}{} = {:g}", axis == 0 ? "" : ", ", axis_names[axis], position[axis]);
  return text;
}

std::string describe_position(const Grid& grid, const Index3& cell, const Stagger& stagger) {
  Position position = grid.centre(grid.image(cell));
  for (int axis = 0; axis < axis_count; ++axis) {
    if (stagger[axis]) position[axis] = grid.edge(axis, cell[axis]);
  }
  return describe_position(grid, position);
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

FieldSampler::FieldSampler(const RunSettings& setup, const FieldInput& input, CellMask ignored)
    : setup_(setup), input_(input), ignored_(std::move(ignored)) {
  if (input.is_from_file())
    setup.keys.blaming(input.key, [&] { file_ = std::make_shared<FileField>(*input.dataset(), setup.grid); });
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
  if (file_ && stagger != Stagger{}) {
    cpu::copy({sample(slab.box, stagger).view(), slab, slab.box});
  } else if (file_) {
    setup_.keys.blaming(input_.key, [&] { file_->fill(slab); });
  } else {
    cpu::sample(*input_.expression(), setup_.grid, 0, slab, stagger);
  }
  const std::optional<Index> offset = with_real_type(slab.precision, [&]<class Real>(Real) {
    const auto search = [&] { return first_non_finite(slab.at<Real>(slab.box.lower), slab.box.volume()); };
    if (ignored_ && search()) clear_where_masked<Real>(slab, stagger, ignored_);
    return search();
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
            const auto width = [&](Index offset) { return grid.width(axis, cell[axis] + offset); };
            const auto share = [&](Index own, Index other) {
              return width(own) / (width(own) + width(other));
            };
            if (grid.walled[axis] && cell[axis] == 0) return at(0) + (at(0) - at(1)) * share(0, 1);
            if (grid.walled[axis] && cell[axis] == grid.cells[axis])
              return at(-1) + (at(-1) - at(-2)) * share(-1, -2);
            return at(-1) * share(0, -1) + at(0) * share(-1, 0);
          }};
}

}  // namespace halocline
