#include "physics/cell_measures.hpp"

namespace halocline {
namespace {

/// The factor that `along` contributes to the area of a face that is normal to `axis`.
double area_factor_of(const Grid& grid, int axis, int along, Index index) {
  if (along != axis) return grid.volume_factor(along, index);
  return grid.area_factor(axis, grid.edge(axis, std::clamp<Index>(index, 0, grid.cells[axis])));
}

}  // namespace

template <class Factor>
CellMeasure::CellMeasure(const Box& box, const Factor& factor) : box_(box) {
  for (int along = 0; along < axis_count; ++along) {
    factors_[along].reserve(box.extent(along));
    for (Index index = box.lower[along]; index < box.upper[along]; ++index)
      factors_[along].push_back(factor(along, index));
  }
}

CellMeasure CellMeasure::area_over_distance(const Grid& grid, const Box& box, int axis) {
  return {box, [&](int along, Index index) {
            const double area = area_factor_of(grid, axis, along, index);
            if (along != axis) return area;
            return grid.varies_along(axis) ? area / (grid.spacing(axis) * grid.distance_across(axis, index))
                                           : 0;
          }};
}

CellMeasure CellMeasure::relative_area(const Grid& grid, const Box& box, int axis) {
  return {box, [&](int along, Index index) { return area_factor_of(grid, axis, along, index); }};
}

CellMeasure CellMeasure::volume(const Grid& grid, const Box& box) {
  return {box, [&](int along, Index index) { return grid.volume_factor(along, index); }};
}

CellMeasure CellMeasure::inverse_volume(const Grid& grid, const Box& box) {
  return {box, [&](int along, Index index) { return 1 / grid.volume_factor(along, index); }};
}

void CellMeasure::scale(HostField& field) const {
  cpu::for_each_line(box_, [&](const cpu::Line& line) {
    const auto along = [&](int axis, const auto& loop) {
      cpu::with_axis_values(line, axis, &factors_[axis][line.start[axis] - box_.lower[axis]], loop);
    };
    const cpu::Strided<double> values = line.in<double>(field.view());
    along(0, [&](const auto& x) {
      along(1, [&](const auto& y) {
        along(2, [&](const auto& z) {
          for (Index i = 0; i < line.length; ++i) values[i] = values[i] * x(i) * y(i) * z(i);
        });
      });
    });
  });
}

}  // namespace halocline
