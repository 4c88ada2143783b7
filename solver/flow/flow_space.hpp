#pragma once

#include "core/run_settings.hpp"
#include "kernels/cells/cells_in_box.hpp"
#include "kernels/device_array.hpp"
#include "kernels/flow/flow_kernels.hpp"
#include "mpi/halo/exchange.hpp"
#include "solver/fields/field_pool.hpp"
#include "solver/run/trial.hpp"

namespace halocline {

inline flow::StridedValues strided_values(const FieldView& view) {
  return {{view.data}, view.stride(1), view.stride(2)};
}

/// A vector with each component on the faces normal to its axis. In 2D the third is empty.
struct Velocity {
  std::array<FieldPool::Loan, axis_count> components;

  const FieldView& operator[](int axis) const { return components[axis].view(); }
  flow::Components values() const { return {{{(*this)[0].data}, {(*this)[1].data}, {(*this)[2].data}}}; }

  void swap(Velocity& other) noexcept {
    for (int axis = 0; axis < axis_count; ++axis) components[axis].swap(other.components[axis]);
  }
};

/// A rank's part of the staggered grid on its device. It lends fields with one layer of ghost cells, runs
/// operations on them, and fills the ghost cells. All that communicates is collective.
class FlowSpace {
 public:
  /// An exchange, during which other work may go on.
  struct Transfer {
    std::function<void()> send;
    std::function<void()> receive;
  };

  /// An operation, and another that must follow it in the cells near bodies.
  struct Work {
    flow::Operation everywhere;
    std::optional<flow::Operation> near_bodies{};
  };

  FlowSpace(Subdomain& subdomain, const ComputeSettings& settings, int field_count);

  static Box stored_box(const HaloLayout& layout, int rank);

  Subdomain& subdomain() const { return subdomain_; }
  int dimensions() const { return variant_.dimensions; }
  const flow::StaggeredGrid& grid() const { return grid_; }
  const Box& stored() const { return pool_.box(); }

  const CellLayout& layout() const { return layout_; }

  /// From now on the grid has these blockages. `cells` holds all that have one, or that have surface links.
  void note_bodies(const flow::Blockage* blockages, const Box& cells);
  bool has_bodies() const { return grid_.blockages.exist(); }

  /// The block's cells, with the positions of the upper walls' faces.
  Box with_wall_faces() const;
  Cells cells_of(const Box& box) const { return cells_in(box, layout_, stored().lower); }
  Cells owned_cells() const { return cells_of(subdomain_.owned()); }

  /// From a cell's position in these fields to that in others, which store `other`.
  Coordinates shift_to(const Box& other) const;

  FieldPool::Loan borrow_field() { return pool_.borrow(); }
  Velocity borrow_velocity();

  void run(const flow::Operation& operation);

  /// Runs some work on a box, in place of its own cells. The transfer needs only the cells outside
  /// `interior`, and so travels while the rest is taken.
  void run_and_exchange(const Work& work, const Box& box, Box interior, const Transfer& transfer);

  /// The same for work that writes a velocity, whose ghost cells are then filled.
  void update(const Velocity& target, const Box& box, const Work& work);

  /// The same for a stage, whose target must not be its start, and then for the divergence of that target.
  /// Only the cells within `depth` of the ghost cells have a divergence that `loads` needs.
  void update_with_divergence(const Velocity& target, const Work& stage, const Work& divergence, Index depth,
                              const Transfer& loads);

  /// As flow::FaceBlend, which needs bodies. It also fills the target's ghost cells.
  void blend(const Velocity& target, const Velocity& first, const Velocity& second,
             const flow::FaceBlend::Rule& open, const flow::FaceBlend::Rule& closed);

  /// Sets a field's own values to zero, from the host.
  void clear(const FieldView& field);

  void exchange(const Velocity& velocity);
  void exchange(const FieldView& field);

  /// The maxima that the operations of all ranks have found since the last call.
  flow::Maxima take_maxima() { return subdomain_.communicator().merge(kernels_->take_maxima()); }

  /// The change is that from `earlier`.
  flow::Maxima survey(const Velocity& velocity, const Velocity& earlier);

  /// `bound` is a guess at the greatest term. Without one, a first pass finds that.
  Tally measure(const flow::Measurement& measurement, std::optional<double> bound);

  /// Only the greatest terms of the result count.
  Tally find_greatest(const flow::Measurement& measurement) {
    return tally(measurement, {GuessedSum(0), GuessedSum(0)});
  }

  /// Over the whole box by volume, with zero in bodies. `size` is a guess at the field's greatest magnitude.
  double mean(const FieldView& field, std::optional<double> size = {}, const flow::Incline& added = {});

  /// From now on it does only some parts of its work, so that they can be timed.
  void keep_to(const RoundParts& parts) { parts_ = parts; }
  const RoundParts& parts() const { return parts_; }

  const HaloReport& halo_report() const { return exchange_.report(); }
  double seconds_waited_for_halos() { return exchange_.seconds_waited(); }

 private:
  void describe_axis(int axis);
  Transfer transfer_of(const Velocity& velocity);
  Box interior_of(const Box& box, Index depth) const;
  Tally tally(const flow::Measurement& measurement, const Tally& empty);
  void launch(const Work& work, const Box& box);
  void launch_near_bodies(const Work& work, const Box& box);
  void run_around(const Work& work, const Box& box, const Box& interior);
  void run_during(const Transfer& transfer, const Box& interior, const std::function<void()>& work) const;

  Subdomain& subdomain_;
  flow::Variant variant_;
  std::unique_ptr<flow::FlowKernels> kernels_;
  FieldPool pool_;
  HaloExchange exchange_;
  bool overlaps_;
  double greatest_volume_;
  CellLayout layout_;
  flow::StaggeredGrid grid_;
  Box near_bodies_;
  std::vector<Memory> metrics_;
  RoundParts parts_;
};

}  // namespace halocline
