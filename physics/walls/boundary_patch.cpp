#include "physics/walls/boundary_patch.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace halocline {
namespace {

constexpr std::size_t faces_per_task = 1024;

/// A period with more pieces than this takes too long to search at every test for a steady state.
constexpr Index most_pieces_ahead = Index{1} << 14;

}  // namespace

bool BoundaryPatch::weights_change() const {
  return std::ranges::any_of(wall_.parts, [](const WallPart& part) {
    return part.moves() || part.transfer.inputs().contains(Variable::t);
  });
}

BoundaryPatch::Closures BoundaryPatch::closures(double time) const {
  return closures(TimeSteps::instant(time));
}

BoundaryPatch::Closures BoundaryPatch::closures(const TimeSteps& steps) const {
  Closures closures(steps.count * count());
  integrate(steps, {closures.data(), Precision::float64, count()});
  return closures;
}

IntegrationNotes BoundaryPatch::integrate(const TimeSteps& steps, const ClosureTable& table) const {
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

bool BoundaryPatch::ever(const Period& period, double negligible_swing,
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

void BoundaryPatch::visit_parts(
    const Period& period,
    const std::function<void(const WallPart&, std::span<const WallFace>)>& visit) const {
  WallSurvey survey(setup_.grid, wall_);
  const auto visit_candidates = [&](const FaceSet& set) {
    for (const Candidate& candidate : set.candidates) visit(*candidate.part, set.faces);
  };
  for (const std::vector<Group>& groups : tasks_)
    visit_groups(groups, [&](const FaceSet& set) { survey.narrow_down(set, period, visit_candidates); });
}

void BoundaryPatch::set_faces(std::vector<WallFace> faces) {
  faces_ = std::move(faces);
  for (Index slot = 0; slot < count(); ++slot) faces_[slot].slot = slot;
  group_faces();
}

/// A part whose `where` does not depend on t is matched to its faces once, here. The parts that move remain
/// candidates for all faces that no earlier part has claimed.
void BoundaryPatch::group_faces() {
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

void BoundaryPatch::visit_groups(std::span<const Group> groups,
                                 const std::function<void(const FaceSet&)>& visit) const {
  FaceSet set{.box = FacePlaces(setup_.grid, wall_).box()};
  std::vector<WallFace> copies;
  for (const Group& group : groups) {
    copies.clear();
    for (const Index slot : group.slots) copies.push_back(faces_[slot]);
    set.faces = copies;
    set.candidates = group.candidates;
    visit(set);
  }
}

Range target_values(const BoundaryPatch::Closures& closures) {
  Range range;
  for (const WallClosure<double>& closure : closures) {
    if (closure.has_target_value()) range.add(closure.datum);
  }
  return range;
}

}  // namespace halocline
