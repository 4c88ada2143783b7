#pragma once

#include "core/halo_layout.hpp"
#include "physics/equations/cell_programs.hpp"

namespace halocline {

/// The programs that every run of a case's fields needs, and the shape of its rounds. It needs no device.
class EquationPrograms {
 public:
  struct OfWall {
    int axis;
    int side;
    formula::Program program;
  };

  struct OfSurfaces {
    int field;
    std::vector<formula::Program> faces;  ///< For each of Physics::open_surfaces.
    formula::Program sums;
  };

  /// The case must outlive it. Throws InputError.
  explicit EquationPrograms(const Case& setup);

  /// A model adds the arrays of its further programs.
  EquationSet& equations() const { return *equations_; }

  const std::vector<StatePart>& parts() const { return parts_; }
  const formula::Program& stage() const { return stage_; }
  const formula::Program& stage_without_walls() const { return stage_without_walls_; }
  const formula::Program& survey() const { return survey_; }
  const std::vector<OfWall>& walls() const { return walls_; }
  const std::vector<OfSurfaces>& surfaces() const { return surfaces_; }

  bool has_increments() const { return parts_.back().kind == StatePart::Kind::increment; }
  bool is_explicit() const { return equations_->slows_cells(); }
  int radius() const { return equations_->flows() ? 2 : 1; }

  /// Whether a stage reads a part in other cells than its own.
  bool spreads(const StatePart& part) const;

  /// Whether a GPU has a fused kernel for such blocks.
  bool can_fuse(const HaloLayout& layout) const;

  /// The stages between two exchanges. Unless the case asks for more, that is 1 where nothing fuses them.
  int depth(const HaloLayout& layout, bool is_gpu) const;

  /// The cells that a rank's arrays cover, and those of them that the stages may read.
  Box stored(const HaloLayout& layout, int rank, int depth) const;
  Box with_ghosts(const Box& owned, int depth) const;

  /// How many copies of the state a rank holds.
  int state_count(int depth, bool is_fused) const;

 private:
  std::unique_ptr<EquationSet> equations_;
  std::vector<StatePart> parts_;
  formula::Program stage_;
  formula::Program stage_without_walls_;
  formula::Program survey_;
  std::vector<OfWall> walls_;
  std::vector<OfSurfaces> surfaces_;
};

}  // namespace halocline
