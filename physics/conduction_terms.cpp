#include "physics/conduction_terms.hpp"

#include "physics/medium_piece.hpp"
#include "physics/neighbourhoods.hpp"

namespace halocline {
namespace {

/// The weight of the closure of a wall that is the same all over.
double uniform_weight(const Wall& wall, double conductance) {
  const WallPart& part = wall.parts.front();
  return WallFace{.conductance = conductance}
      .closure(part.kind, {.transfer = part.transfer.constant().value()})
      .weight;
}

SeparableTerms::Axis separable_axis(const Case& setup, int axis) {
  const Grid& grid = setup.grid;
  const double k = grid.varies_along(axis) ? setup.physics.constant(conductivity_along(axis)).value() : 0;
  SeparableTerms::Axis result;
  for (Index face = 0; face <= grid.cells[axis]; ++face) {
    result.faces.push_back(k * grid.area_factor(axis, grid.edge(axis, face)) /
                           (grid.spacing(axis) * grid.distance_across(axis, face)));
  }
  for (Index cell = 0; cell < grid.cells[axis]; ++cell)
    result.volumes.push_back(grid.volume_factor(axis, cell));
  for (const Wall& wall : setup.physics.walls) {
    if (wall.axis != axis) continue;
    (wall.side == lower_side ? result.faces.front() : result.faces.back()) *=
        uniform_weight(wall, k / grid.width(axis, grid.next_to_wall(axis, wall.side)));
  }
  return result;
}

/// The greatest ratio between a cell's conductances along two axes, or a bound on that.
double anisotropy_of(const Case& setup) {
  const Grid& grid = setup.grid;
  std::array<Range, axis_count> conductances;
  for (int axis = 0; axis < axis_count; ++axis) {
    const double k = setup.physics.constant(conductivity_along(axis)).value();
    for (Index cell = 0; grid.varies_along(axis) && cell < (grid.is_stretched(axis) ? grid.cells[axis] : 1);
         ++cell)
      conductances[axis].add(k / (grid.width(axis, cell) * grid.width(axis, cell)));
  }
  double greatest = 1;
  for (int axis = 0; axis < axis_count; ++axis) {
    for (const int other : {(axis + 1) % axis_count, (axis + 2) % axis_count})
      greatest = std::max(greatest, conductances[axis].magnitude() / conductances[other].lowest);
  }
  return greatest;
}

SeparableTerms separable_terms(const Case& setup) {
  const double c = setup.physics.constant(Property::heat_capacity).value();
  return {.axes = {separable_axis(setup, 0), separable_axis(setup, 1), separable_axis(setup, 2)},
          .sink = c * setup.physics.constant(Property::decay).value(),
          .capacity = c};
}

/// A mean over the materials that give their conductivity as constants, weighted by their cells. Only its
/// ratio between the axes matters.
double typical_conductivity(const Medium& medium, int axis) {
  const Physics& physics = medium.setup().physics;
  double sum = 0;
  double cells = 0;
  for (const MaterialNumber number : physics.material_numbers()) {
    const auto constant = [&](int along) {
      const FieldInput* input = physics.input_of(number, conductivity_along(along));
      return input != nullptr ? input->constant().value_or(0) : 0;
    };
    const auto count =
        static_cast<double>(physics.materials.empty() ? 1 : medium.materials().cells_of(number).cells.count);
    cells += count;
    if (std::min({constant(0), constant(1), constant(2)}) > 0)
      sum += count * (std::log2(constant(axis)) - std::log2(constant(0)));
  }
  return std::exp2(sum / cells);
}

class CellTermsOfCase {
 public:
  CellTermsOfCase(const Medium& medium, const TimeSteps& step, std::optional<double> least_mixing_flow)
      : medium_(medium), grid_(medium.setup().grid), step_(step), least_mixing_flow_(least_mixing_flow) {}

  void operator()(const Box& box, std::span<CellTerms> terms) const {
    MediumPiece::Amounts amounts = MediumPiece(medium_, with_upper_faces(grid_, box)).amounts();
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      if (least_mixing_flow_) add_mixing(amounts, axis, box, terms);
      close_walls(amounts.conductances[axis], axis);
    }
    copy_amounts(amounts, box, terms);
    for (const WallPatch& patch : wall_patches(medium_, box)) add_boundary(patch, box, terms);
    for (const SurfacePatch& patch : surface_patches(medium_, box)) add_boundary(patch, box, terms);
  }

 private:
  Box faces_on_wall(const Box& faces, int axis, int side) const {
    const Index face = side == lower_side ? 0 : grid_.cells[axis];
    return grid_.walled[axis] ? faces.intersection(faces.with_range(axis, face, face + 1)) : Box{};
  }

  void close_walls(HostField& conductances, int axis) const {
    for (const int side : {lower_side, upper_side})
      faces_on_wall(conductances.box(), axis, side).for_each_cell([&](const Index3& face) {
        conductances[face] = 0;
      });
  }

  void add_mixing(MediumPiece::Amounts& amounts, int axis, const Box& box, std::span<CellTerms> terms) const {
    HostField& conductances = amounts.conductances[axis];
    const auto mixing = [&](const Index3& face) {
      const double flow = std::abs(amounts.flows[axis][face]);
      return flow * grid_.spacing(axis) > least_mixing_flow_.value() ? flow / 2 : 0;
    };
    conductances.box().for_each_cell([&](const Index3& face) {
      if (conductances[face] == 0) conductances[face] = mixing(face);
    });
    for (const int side : {lower_side, upper_side}) {
      faces_on_wall(box.faces(axis, side), axis, side).for_each_cell([&](const Index3& face) {
        terms[box.offset_of(shifted(face, axis, -side))].boundary[axis] += mixing(face);
      });
    }
  }

  void copy_amounts(const MediumPiece::Amounts& amounts, const Box& box, std::span<CellTerms> terms) const {
    const Box& from = amounts.capacity.box();
    const Index3 strides{1, from.extent(0), from.extent(0) * from.extent(1)};
    CellTerms* own = terms.data();
    for (Index row = 0; row < box.rows(); ++row) {
      const Index first = from.offset_of(box.row_start(row));
      for (Index cell = first; cell < first + box.extent(0); ++cell, ++own) {
        for (int axis = 0; axis < grid_.dimensions; ++axis) {
          own->lower[axis] = amounts.conductances[axis].values()[cell];
          own->upper[axis] = amounts.conductances[axis].values()[cell + strides[axis]];
        }
        own->sink = amounts.decay.values()[cell];
        own->capacity = amounts.capacity.values()[cell];
      }
    }
  }

  template <class Patch>
  void add_boundary(const Patch& patch, const Box& box, std::span<CellTerms> terms) const {
    if (!patch.wall().draws_towards_a_value()) return;
    const BoundaryPatch::Closures closures = patch.closures(step_);
    visit_faces(grid_, patch, box, [&](const BoundaryFace& face) {
      terms[box.offset_of(face.cell)].boundary[face.axis] += face.conductance * closures[face.slot].weight;
    });
  }

  const Medium& medium_;
  const Grid& grid_;
  TimeSteps step_;
  std::optional<double> least_mixing_flow_;  ///< Empty for the plain form.
};

}  // namespace

void visit_faces(const Grid& grid, const WallPatch& patch, const Box& box,
                 const std::function<void(const BoundaryFace&)>& visit) {
  const Wall& wall = patch.wall();
  const double volume = grid.mean_cell_volume();
  patch.layer().intersection(box).for_each_cell([&](const Index3& cell) {
    const double area = grid.face_area(wall.axis, grid.image(cell), wall.side);
    visit({cell, wall.axis, wall.side, patch.index_of(cell), patch.face(cell).conductance * area / volume});
  });
}

void visit_faces(const Grid& grid, const SurfacePatch& patch, const Box& box,
                 const std::function<void(const BoundaryFace&)>& visit) {
  for (Index slot = 0; slot < patch.count(); ++slot) {
    const SurfaceLink& link = patch.links()[slot];
    if (box.contains(link.cell))
      visit({link.cell, link.axis, link.side, slot, patch.conductance(slot) / grid.mean_cell_volume()});
  }
}

bool is_separable(const Case& setup, ConductionForm form) {
  const Physics& physics = setup.physics;
  const auto conducts_evenly = [&](int axis) { return physics.constant(conductivity_along(axis)) > 0; };
  const auto is_even = [](const Wall& wall) {
    return wall.parts.size() == 1 && wall.parts.front().covers_whole_wall() &&
           wall.parts.front().transfer.constant();
  };
  return form == ConductionForm::plain && std::ranges::all_of(std::array{0, 1, 2}, conducts_evenly) &&
         physics.constant(Property::heat_capacity) && physics.constant(Property::decay) &&
         std::ranges::all_of(physics.walls, is_even) &&
         anisotropy_of(setup) <= SeparableTerms::most_anisotropy;
}

std::array<std::vector<double>, axis_count> scaled_widths(const Medium& medium) {
  const Grid& grid = medium.setup().grid;
  std::array<std::vector<double>, axis_count> widths;
  for (int axis = 0; axis < axis_count; ++axis) {
    const double stretch = 1 / std::sqrt(typical_conductivity(medium, axis));
    for (Index cell = 0; cell < grid.cells[axis]; ++cell)
      widths[axis].push_back(stretch * grid.width(axis, cell));
  }
  return widths;
}

EllipticOperator conduction_operator(const Medium& medium, const MediumStatistics& statistics,
                                     const TimeSteps& step, ConductionForm form) {
  const Case& setup = medium.setup();
  EllipticOperator result{.widths = scaled_widths(medium), .terms = {}};
  if (is_separable(setup, form)) {
    result.terms = separable_terms(setup);
  } else {
    const auto least_mixing_flow =
        form == ConductionForm::plain ? std::nullopt : std::optional(least_flow(medium, statistics));
    result.terms =
        TermsOfCells{CellTermsOfCase(medium, step, least_mixing_flow), cells_decided_by_neighbourhood(setup),
                     [&medium](const Box& box) { return neighbourhoods_in(medium.shapes(), box); }};
  }
  return result;
}

double least_flow(const Medium& medium, const MediumStatistics& statistics) {
  if (medium.diversion() != nullptr) return medium.diversion()->least_flow();
  return negligible_flow_share * statistics.speed.magnitude() * statistics.heat_capacity.magnitude();
}

}  // namespace halocline
