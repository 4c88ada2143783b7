#pragma once

#include "solver/elliptic/elliptic_operator.hpp"
#include "solver/elliptic/level_shape.hpp"
#include "solver/elliptic/workspace.hpp"
#include "solver/fields/subdomain.hpp"

namespace halocline::elliptic {

/// A level whose unknowns are the cells of a grid, with the arrays that a cycle works on.
struct GridLevel {
  GridLevel(Workspace& workspace, LevelShape own_shape, Location own_location = Location::centre);

  /// Collective.
  static GridLevel finest(Workspace& workspace, const Subdomain& subdomain, const EllipticOperator& equations,
                          const HaloOptions& halos);

  Cells cells_of(const Box& box) const { return shape.cells_of(box, layout); }

  template <class Value>
  FieldView view_of(Value* values) const {
    return {values, shape.stored(), layout.pitch, precision_of<Value>, location};
  }

  template <class Form, class Parents>
  Smoothing<Form, Parents> smoothing_down(const Form& form,
                                          const SweepWeights& weights = usual_weights()) const {
    return {.cells = cells_of(shape.with_ghosts(LevelShape::corrected_width)),
            .way = Smoothing<Form, Parents>::Way::down,
            .form = form,
            .weights = weights,
            .load = load.data(),
            .smoothed = smoothed.data(),
            .result = result.data(),
            .parents = {},
            .coarse = nullptr};
  }

  template <class Form, class Parents>
  Smoothing<Form, Parents> smoothing_up(const Form& form, const Parents& parents,
                                        const typename Parents::CoarseValue* coarse,
                                        const SweepWeights& weights = usual_weights()) const {
    Smoothing<Form, Parents> task = smoothing_down<Form, Parents>(form, weights);
    task.cells = cells_of(shape.with_ghosts(1));
    task.way = Smoothing<Form, Parents>::Way::up;
    task.parents = parents;
    task.coarse = coarse;
    return task;
  }

  LevelShape shape;
  Location location;
  CellLayout layout;
  DeviceArray<float> load;
  DeviceArray<float> smoothed;
  DeviceArray<float> result;
  BoxExchanges::Number load_exchange;
};

/// Says on the device which cells of a grid lie in which cell of the next level.
class CellFamilies {
 public:
  /// The volume factors of the finer level's cells, along each axis. Without them, all shares are zero.
  using Volumes = std::array<std::span<const double>, axis_count>;

  CellFamilies(Backend& backend, const GridLevel& finer, const LevelShape& coarse,
               const CellLayout& coarse_layout, const Volumes& volumes = {});

  CellParents parents() const { return {{parents_[0].data(), parents_[1].data(), parents_[2].data()}}; }
  const CellChildren& children() const { return children_; }

 private:
  std::array<DeviceArray<Index>, axis_count> parents_;
  std::array<DeviceArray<ChildPair>, axis_count> pairs_;
  CellChildren children_;
};

}  // namespace halocline::elliptic
