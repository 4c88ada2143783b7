#include "physics/walls/wall_patch.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace halocline {
namespace {

constexpr std::size_t faces_per_task = 1024;

/// A period with more pieces than this takes too long to search at every test for a steady state.
constexpr Index most_pieces_ahead = Index{1} << 14;

bool differs_along(const FieldInput& input, int axis) {
  return input.is_from_file() || input.expression()->inputs().differs_along(axis);
}

/// Whether the closures depend on how strong the flow through the wall is, and not just on its direction.
bool needs_strength_of_flow(const Wall& wall) {
  return wall.has(WallKind::total_flux) || (wall.has(WallKind::value) && wall.parts_move());
}

bool needs_flow(const Case& setup, const Wall& wall) {
  return setup.physics.flows() && (wall.has(WallKind::value) || wall.has(WallKind::total_flux));
}

bool flow_differs_along(const Physics& physics, const Wall& wall, int axis) {
  return physics.stream_function || differs_along(physics.velocity[wall.axis], axis) ||
         differs_along(physics.heat_capacity, axis);
}

/// The cells of a layer whose closures are kept: one along each axis on which they cannot differ.
Box distinct_cells(const Case& setup, const Wall& wall, const Box& layer, bool flow_matters) {
  Box distinct = layer;
  for (int axis = 0; axis < axis_count; ++axis) {
    const auto part_differs = [&](const WallPart& part) {
      return part.depends_on(static_cast<Variable>(axis)) || part.depends_on(Variable::cell);
    };
    const bool differs = differs_along(setup.physics.conductivity, axis) ||
                         std::ranges::any_of(wall.parts, part_differs) ||
                         (flow_matters && flow_differs_along(setup.physics, wall, axis));
    if (!differs) distinct.upper[axis] = std::min(distinct.lower[axis] + 1, distinct.upper[axis]);
  }
  return distinct;
}

/// WallFace::inflow for each cell of a layer. Where only the direction matters it is 1 or 0, so that an inlet
/// with a profile of speeds can still share one closure among all its faces.
HostField inflow_through(const Medium& medium, const Wall& wall, const Box& layer) {
  HostField inflow = wall_inflow(medium, wall, layer);
  if (!needs_strength_of_flow(wall))
    layer.for_each_cell([&](const Index3& cell) { inflow[cell] = inflow[cell] > 0 ? 1 : 0; });
  return inflow;
}

bool is_uniform(const HostField& field) {
  bool uniform = true;
  field.box().for_each_cell(
      [&](const Index3& cell) { uniform = uniform && field[cell] == field[field.box().lower]; });
  return uniform;
}

}  // namespace

WallPatch::WallPatch(const Case& setup, const Medium& medium, const Wall& wall, const Box& box)
    : setup_(setup), wall_(wall), layer_(layer_of(setup.grid, wall, box)) {
  list_faces(medium);
  group_faces();
}

Box WallPatch::layer_of(const Grid& grid, const Wall& wall, const Box& box) {
  const Index inside = grid.next_to_wall(wall.axis, wall.side);
  return box.intersection(box.with_range(wall.axis, inside, inside + 1));
}

Index WallPatch::most_closures(const Case& setup, const Wall& wall, const Box& box) {
  return distinct_cells(setup, wall, layer_of(setup.grid, wall, box), needs_flow(setup, wall)).volume();
}

Index WallPatch::index_of(const Index3& cell) const {
  Index index = 0;
  for (int axis = 0; axis < axis_count; ++axis) index += (cell[axis] - layer_.lower[axis]) * strides_[axis];
  return index;
}

bool WallPatch::weights_change() const {
  return std::ranges::any_of(wall_.parts, [](const WallPart& part) {
    return part.moves() || part.transfer.inputs().contains(Variable::t);
  });
}

WallPatch::Closures WallPatch::closures(double time) const { return closures(TimeSteps::instant(time)); }

WallPatch::Closures WallPatch::closures(const TimeSteps& steps) const {
  Closures closures(steps.count * count());
  integrate(steps, {closures.data(), Precision::float64, count()});
  return closures;
}

IntegrationNotes WallPatch::integrate(const TimeSteps& steps, const ClosureTable& table) const {
  std::vector<IntegrationNotes> of_tasks(tasks_.size());
  for_each_in_parallel(tasks_, [&](const std::vector<Group>& groups) {
    StepIntegrator integrator(setup_, wall_, steps, table);
    visit_groups(groups, [&](const FaceSet& set) { integrator.integrate(set); });
    of_tasks[&groups - tasks_.data()] = integrator.notes();
  });
  IntegrationNotes notes;
  for (const IntegrationNotes& of_task : of_tasks) notes.merge(of_task);
  return notes;
}

bool WallPatch::ever(const Period& period, double negligible_swing,
                     const std::function<bool(Index, const WallClosure<double>&)>& holds) const {
  WallSampler sampler(setup_, wall_);
  bool found = false;
  sampler.survey().overlook_swings_below(negligible_swing);
  PieceFinder finder(sampler.survey(), most_pieces_ahead, [&](const Piece& piece) {
    sampler.closures_in(piece, gauss_rule(piece.varies ? most_roughness : 0),
                        [&](const WallFace& face, const WallClosure<double>& closure, double, double) {
                          found = found || holds(face.slot, closure);
                        });
    return !found;
  });
  for (const std::vector<Group>& groups : tasks_) {
    visit_groups(groups, [&](const FaceSet& set) {
      if (!found && finder.find(set, period) == PieceFinder::Outcome::too_many) found = true;
    });
  }
  return found;
}

void WallPatch::visit_parts(
    const Period& period,
    const std::function<void(const WallPart&, std::span<const WallFace>)>& visit) const {
  WallSurvey survey(setup_.grid, wall_);
  const auto visit_candidates = [&](const FaceSet& set) {
    for (const Candidate& candidate : set.candidates) visit(*candidate.part, set.faces);
  };
  for (const std::vector<Group>& groups : tasks_)
    visit_groups(groups, [&](const FaceSet& set) { survey.narrow_down(set, period, visit_candidates); });
}

void WallPatch::list_faces(const Medium& medium) {
  const Grid& grid = setup_.grid;
  const bool flows = needs_flow(setup_, wall_);
  const HostField inflow =
      flows ? inflow_through(medium, wall_, distinct_cells(setup_, wall_, layer_, true)) : HostField();
  const Box distinct = distinct_cells(setup_, wall_, layer_, flows && !is_uniform(inflow));
  for (Index axis = 0, stride = 1; axis < axis_count; ++axis) {
    const Index extent = distinct.extents()[axis];
    strides_[axis] = extent > 1 ? stride : 0;
    stride *= extent;
  }
  const HostField conductivity = medium.conductivity(distinct);
  faces_.reserve(distinct.volume());
  distinct.for_each_cell([&](const Index3& cell) {
    const Index3 inside{grid.image(0, cell[0]), grid.image(1, cell[1]), grid.image(2, cell[2])};
    faces_.push_back({face_of(inside, wall_.axis, wall_.side), count(),
                      conductivity[cell] / grid.spacing(wall_.axis), flows ? inflow[cell] : 0});
  });
}

/// A part whose `where` does not depend on t is matched to its faces once, here. The parts that move remain
/// candidates for all faces that no earlier part has claimed.
void WallPatch::group_faces() {
  std::size_t room = 0;
  const auto add_groups = [&](std::span<const WallFace> faces, const std::vector<Candidate>& candidates) {
    while (!faces.empty()) {
      if (room == 0) {
        tasks_.emplace_back();
        room = faces_per_task;
      }
      Group& group = tasks_.back().emplace_back(Group{{}, candidates});
      for (; room > 0 && !faces.empty(); --room, faces = faces.subspan(1))
        group.slots.push_back(faces.front().slot);
    }
  };

  WallSurvey survey(setup_.grid, wall_);
  for (std::size_t first = 0; first < faces_.size(); first += faces_per_task) {
    const std::span some = std::span(faces_).subspan(first, std::min(faces_per_task, faces_.size() - first));
    std::vector<WallFace> copies(some.begin(), some.end());
    std::span<WallFace> unclaimed = copies;
    std::vector<Candidate> moving;
    for (const WallPart& part : wall_.parts) {
      moving.push_back({&part, !part.moves()});
      if (part.moves()) continue;
      const std::size_t claimed = survey.move_covered_to_front(part, unclaimed, 0);
      add_groups(unclaimed.first(claimed), moving);
      unclaimed = unclaimed.subspan(claimed);
      moving.pop_back();
    }
    add_groups(unclaimed, moving);
  }
}

void WallPatch::visit_groups(std::span<const Group> groups,
                             const std::function<void(const FaceSet&)>& visit) const {
  FaceSet set{.box = WallSurvey(setup_.grid, wall_).whole_wall()};
  std::vector<WallFace> copies;
  for (const Group& group : groups) {
    copies.clear();
    for (const Index slot : group.slots) copies.push_back(faces_[slot]);
    set.faces = copies;
    set.candidates = group.candidates;
    visit(set);
  }
}

Range target_values(const WallPatch::Closures& closures) {
  Range range;
  for (const WallClosure<double>& closure : closures) {
    if (closure.has_target_value()) range.add(closure.datum);
  }
  return range;
}

HostField wall_inflow(const Medium& medium, const Wall& wall, const Box& layer) {
  const HostField capacity = medium.heat_capacity(layer);
  const HostField velocity = medium.velocity(wall.axis, layer.faces(wall.axis, wall.side));
  return {layer, [&](const Index3& cell) {
            return -outward(wall.side) * capacity[cell] * velocity[face_of(cell, wall.axis, wall.side)];
          }};
}

std::vector<WallPatch> wall_patches(const Case& setup, const Medium& medium, const Box& box) {
  std::vector<WallPatch> patches;
  for (const Wall& wall : setup.physics.walls) {
    if (!WallPatch::layer_of(setup.grid, wall, box).empty()) patches.emplace_back(setup, medium, wall, box);
  }
  return patches;
}

}  // namespace halocline
