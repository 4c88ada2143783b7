#include "io/case/grid_reader.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/case/edges_reader.hpp"

namespace halocline {
namespace {

/// Kernels address a row or a column with 32 bits, and fixed-point sums hold 2^44 terms.
constexpr Index max_axis_cells = Index{1} << 30;
constexpr double max_cells = 0x1p44;

void read_cells(const Entry& cells, Grid& grid) {
  if (cells.list_size() == 1) cells.fail("expected cells along x and y; for one dimension write [N, 1]");
  grid.dimensions = cells.list_size() >= 3 ? 3 : 2;
  double count = 1;
  for (int axis = 0; const Entry& item : cells.per_axis(grid.dimensions)) {
    grid.cells[axis] = item.whole_number(1, max_axis_cells);
    count *= static_cast<double>(grid.cells[axis++]);
  }
  if (count > max_cells)
    cells.fail(
        fmt::format("{:.3g} cells are too many for any memory; the limit is {:.3g}", count, max_cells));
}

void read_extent(const Entry& section, int axis, Grid& grid) {
  if (section["size"].given())
    grid.size[axis] = section["size"].per_axis(grid.dimensions)[axis].positive_number();
  if (section["origin"].given())
    grid.origin[axis] = section["origin"].per_axis(grid.dimensions)[axis].number();
  if (!std::isnormal(grid.spacing(axis) * grid.spacing(axis)))
    section["size"].fail(
        "the square of the spacing is outside the range of double precision; use other units");
}

/// The tolerance allows for edges that were stored in single precision.
void require_agreement(const Entry& section, int axis, const Grid& as_given, const Grid& grid) {
  const double tolerance = 1e-6 * grid.size[axis] + 2e-7 * std::abs(grid.origin[axis]);
  const auto compare = [&](const std::string& key, double given, double of_edges) {
    if (!section[key].given() || std::abs(given - of_edges) <= tolerance) return;
    section[key].fail(fmt::format("this is {} along {}, but the edges give {:.12g}; make them agree", given,
                                  axis_names[axis], of_edges));
  };
  compare("origin", as_given.origin[axis], grid.origin[axis]);
  compare("size", as_given.size[axis], grid.size[axis]);
}

void read_geometry(const Entry& entry, Grid& grid) {
  if (!entry.given()) return;
  grid.geometry =
      entry.choice<Geometry>({{"cartesian", Geometry::cartesian}, {"axisymmetric", Geometry::axisymmetric}});
  if (grid.geometry == Geometry::cartesian) return;
  if (grid.dimensions == 3)
    entry.fail("an axisymmetric grid has two axes: x is the radius, and y the height");
  if (grid.origin[0] < 0)
    entry.fail(fmt::format("x is the radius, so it cannot start below 0, at {}", grid.origin[0]));
}

}  // namespace

Grid read_grid(const Entry& entry, const std::filesystem::path& case_file) {
  const Entry& section = entry.section({"cells", "size", "origin", "edges", "geometry"});
  Grid grid;
  read_cells(section["cells"], grid);
  std::vector<std::string> names{"x", "y", "z"};
  names.resize(grid.dimensions);
  const Entry edges = section["edges"].section(names);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    read_extent(section, axis, grid);
    if (!edges[names[axis]].given()) continue;
    const Grid as_given = grid;
    read_edges(edges[names[axis]], axis, case_file, grid);
    require_agreement(section, axis, as_given, grid);
  }
  read_geometry(section["geometry"], grid);
  return grid;
}

}  // namespace halocline
