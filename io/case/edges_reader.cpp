#include "io/case/edges_reader.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "core/expression/point_evaluator.hpp"
#include "core/hashing.hpp"
#include "core/text.hpp"
#include "io/case/field_reader.hpp"
#include "io/input/stored_array.hpp"

namespace halocline {
namespace {

/// Every rank holds all edges.
constexpr Index max_stretched_cells = Index{1} << 24;

using Edges = std::vector<double>;

void require_edge_count(const Entry& entry, Index edges, Index cells) {
  if (edges == cells + 1) return;
  entry.fail(fmt::format("grid.cells gives this axis {}, with {} edges, but there are {}",
                         count_of(cells, "cell"), cells + 1, edges));
}

Edges edges_of_list(const Entry& entry, Index cells) {
  require_edge_count(entry, static_cast<Index>(entry.list_size()), cells);
  Edges edges;
  for (const Entry& item : entry.one_or_more()) edges.push_back(item.number());
  return edges;
}

Edges edges_of_expression(const Entry& entry, Index cells) {
  const Expression expression = entry.function_of("s");
  if (expression.constant())
    entry.fail("expected a list, a file, or an expression of s, which runs from 0 to 1 and is no constant");
  PointEvaluator evaluate;
  Edges edges;
  for (Index edge = 0; edge <= cells; ++edge) {
    const Point point{.position = {static_cast<double>(edge) / static_cast<double>(cells)}};
    edges.push_back(evaluate(expression, {&point, 1}, 0)[0]);
  }
  return edges;
}

/// The share of a layer that its first `count` cells take, if each is `growth` times as wide as the last.
double share_of_layer(Index count, Index cells, double growth) {
  if (growth == 1) return static_cast<double>(count) / static_cast<double>(cells);
  return std::expm1(static_cast<double>(count) * std::log(growth)) /
         std::expm1(static_cast<double>(cells) * std::log(growth));
}

Edges edges_of_layers(const Entry& entry, Index cells, double origin) {
  Index total = 0;
  for (const Entry& layer : entry.one_or_more())
    total += layer.section({"to", "cells", "growth"})["cells"].whole_number(1, max_stretched_cells);
  if (total != cells)
    entry.fail(fmt::format("the layers have {}, but grid.cells gives {}", count_of(total, "cell"), cells));
  Edges edges{origin};
  for (const Entry& layer : entry.one_or_more()) {
    const double from = edges.back();
    const double to = layer["to"].number();
    if (to <= from)
      layer["to"].fail(fmt::format("this is where the layer ends, so it must be beyond its start, {}", from));
    const Index count = layer["cells"].whole_number(1, cells);
    const double growth = layer["growth"].given() ? layer["growth"].positive_number() : 1;
    for (Index cell = 1; cell < count; ++cell)
      edges.push_back(from + (to - from) * share_of_layer(cell, count, growth));
    edges.push_back(to);
  }
  return edges;
}

Edges edges_in_array(const DatasetReference& source, Index cells) {
  const std::unique_ptr<StoredArray> array = open_array(source);
  ArrayPart whole{.start = std::vector<Index>(array->dimensions().size()), .count = {}};
  for (const Dimension& dimension : array->dimensions()) whole.count.push_back(dimension.length);
  if (std::ranges::count(whole.count, cells + 1) != 1 ||
      std::ranges::count(whole.count, 1) + 1 != std::ssize(whole.count)) {
    throw Error(fmt::format("{} must be one row of {} edges, since grid.cells gives this axis {}",
                            describe_dataset(source), cells + 1, count_of(cells, "cell")));
  }
  array->prepare(whole);
  StoredValues stored = array->read(whole);
  array->encoding().decode(stored);
  if (std::ranges::count(stored.states, CellState::missing) > 0)
    throw Error(describe_dataset(source) + " has missing values");
  LinearMap{source.scale, source.offset}.apply(stored.values);
  return std::move(stored.values);
}

void require_rising(const Entry& entry, const Edges& edges) {
  for (std::size_t number = 1; number < edges.size(); ++number) {
    const double width = edges[number] - edges[number - 1];
    if (!(std::isfinite(width) && width > 0)) {
      entry.fail(fmt::format("the edges must be finite and rise, but edge {} is {} and edge {} is {}", number,
                             edges[number - 1], number + 1, edges[number]));
    }
    if (!std::isnormal(width * width))
      entry.fail("the square of a cell's width is outside the range of double precision; use other units");
  }
}

bool has_edges_up_to_round_off(const Grid& grid, int axis, const Edges& edges) {
  const double round_off =
      4 * std::numeric_limits<double>::epsilon() * std::max(std::abs(edges.front()), std::abs(edges.back()));
  for (Index edge = 0; edge < std::ssize(edges); ++edge) {
    if (std::abs(edges[edge] - grid.edge(axis, edge)) > round_off) return false;
  }
  return true;
}

void set_edges(const Entry& entry, Edges edges, int axis, Grid& grid, bool is_from_file = false) {
  require_rising(entry, edges);
  grid.origin[axis] = edges.front();
  grid.size[axis] = edges.back() - edges.front();
  if (has_edges_up_to_round_off(grid, axis, edges)) return;
  const std::uint64_t checksum = checksum_of_values(edges);
  grid.stretch(axis, {std::move(edges), checksum, is_from_file});
}

/// Evenly spaced edges, with the ends and the checksum of those that an earlier run read from its file.
void set_stand_in_edges(const Entry& recorded, int axis, Grid& grid) {
  const std::vector<Entry> ends = recorded["ends"].per_axis(2);
  const double first = ends[0].number();
  const double last = ends[1].number();
  Edges edges(grid.cells[axis] + 1);
  for (Index edge = 0; edge <= grid.cells[axis]; ++edge)
    edges[edge] = std::lerp(first, last, share_of_layer(edge, grid.cells[axis], 1));
  const bool is_stretched = recorded["checksum"].given();
  grid.stretch(axis, {std::move(edges), is_stretched ? recorded["checksum"].checksum() : 0, true});
  if (!is_stretched) grid.stretching[axis] = nullptr;
}

void read_edges_from_file(const Entry& entry, int axis, const std::filesystem::path& case_file, Grid& grid) {
  const Entry& section = entry.section({"file", "dataset", "scale", "offset", "recorded"});
  if (section.uses_stand_ins()) return set_stand_in_edges(section["recorded"], axis, grid);
  const DatasetReference source = read_dataset_reference(section, case_file);
  const Edges edges = entry.blamed_for([&] { return edges_in_array(source, grid.cells[axis]); });
  set_edges(entry, edges, axis, grid, true);
  const std::string checksum =
      grid.is_stretched(axis) ? ", checksum: " + format_checksum(grid.stretching[axis]->checksum) : "";
  section.record("recorded", fmt::format("{{ends: [{}, {}]{}}}", edges.front(), edges.back(), checksum));
}

}  // namespace

void read_edges(const Entry& entry, int axis, const std::filesystem::path& case_file, Grid& grid) {
  const Index cells = grid.cells[axis];
  if (cells > max_stretched_cells)
    entry.fail(fmt::format("an axis with edges may have {} cells, not {}", max_stretched_cells, cells));
  if (entry.is_map() && !entry["to"].given()) return read_edges_from_file(entry, axis, case_file, grid);
  if (entry.one_or_more().front().is_map())
    return set_edges(entry, edges_of_layers(entry, cells, grid.origin[axis]), axis, grid);
  set_edges(entry, entry.is_list() ? edges_of_list(entry, cells) : edges_of_expression(entry, cells), axis,
            grid);
}

}  // namespace halocline
