#pragma once

#include "kernels/fields/cell_reader.hpp"
#include "kernels/transport/transport_kernels.hpp"
#include "solver/transport/coefficients.hpp"
#include "solver/transport/wall_tables.hpp"

namespace halocline {

/// Makes the open surfaces of voids act on a block, through the coefficients of the cells beside them.
class Surfaces {
 public:
  /// Collective. The coefficients get the surfaces' terms for t = 0. If the scheme takes conduction
  /// implicitly, they get none, and no cell is slowed.
  Surfaces(const Subdomain& subdomain, const Walls& walls, const WallTables& tables,
           const Coefficients& coefficients, bool is_explicit);

  /// Gives the coefficients the terms of a stage. It does nothing within `set_aside`.
  void apply(const Stage& stage);

  /// Returns what `work` does while the coefficients are those of the medium alone. It must not throw.
  template <class Work>
  auto set_aside(const Work& work) {
    switch_to(false);
    auto result = work();
    switch_to(true);
    return result;
  }

  /// Whether some rank has a cell that is slowed, as slowing_factor says, or may be at some time.
  bool may_slow_cells() const { return may_slow_cells_; }

  /// For an explicit scheme. `closures` are those of Walls. If cells may be slowed, `rates` must be du/dt
  /// with the surfaces set aside.
  SurfaceInflows inflows(const FieldView& u, const FieldView& rates,
                         const std::vector<BoundaryPatch::Closures>& closures);

 private:
  /// A face of one of Walls::surfaces.
  struct Face {
    std::size_t surface;
    Index slot;
  };

  const SurfaceLink& link_of(const Face& face) const {
    return walls_.surfaces()[face.surface].links()[face.slot];
  }
  double conductance_of(const Face& face) const {
    return walls_.surfaces()[face.surface].conductance(face.slot);
  }
  std::span<const Face> faces_of(const SurfaceCell& cell) const;
  double per_unit_volume(const SurfaceLink& link, double area) const;
  void list_cells();
  void upload(const WallTables& tables);
  bool has_cell_that_may_be_slowed() const;
  void switch_to(bool has_surfaces);
  void add_inflows(const SurfaceCell& cell, double u, double rate,
                   std::span<const BoundaryPatch::Closures> closures, SurfaceInflows& terms) const;

  const Subdomain& subdomain_;
  const Walls& walls_;
  const Coefficients& coefficients_;
  bool is_explicit_;
  std::unique_ptr<TransportKernels> kernels_;
  std::vector<Face> faces_;  ///< Those of a cell follow each other, in the order of its SurfaceLines.
  std::vector<SurfaceCell> cells_;
  std::optional<CellReader> reader_;  ///< Of those cells.
  std::vector<Memory> on_device_;     ///< What `update_` points to.
  SurfaceUpdate update_;
  bool may_slow_cells_ = false;
};

}  // namespace halocline
