#pragma once

#include <functional>
#include <vector>

#include "core/tiling.hpp"
#include "kernels/backend.hpp"

namespace halocline {

/// Moves boxes of a field to and from the host a slab at a time, so that the host never holds a field.
class SlabTransfer {
 public:
  using Visitor = std::function<void(const FieldView& slab)>;

  /// Large enough for fast I/O, and far below the 2 GiB that one MPI-IO call can take.
  static constexpr Index default_slab_cells = Index{1} << 22;

  /// Takes staging memory for one slab of `block`.
  SlabTransfer(Backend& backend, const Box& block, Precision precision,
               Index slab_cells = default_slab_cells);

  Index slab_cells() const { return slab_cells_; }
  std::vector<Box> slabs_of(const Box& box) const { return cut_into_slabs(box, slab_cells_); }

  /// Has `produce` write each slab of `box`, packed in host memory, and copies it into `field`.
  void upload(const FieldView& field, const Box& box, const Visitor& produce);

  /// Shows `consume` each slab of `box` in `field`, packed in host memory.
  void download(const FieldView& field, const Box& box, const Visitor& consume);

  /// Shows `visit` the staging memory as each slab of `box`, and copies nothing.
  void visit_scratch(const Box& box, const Visitor& visit);

 private:
  void copy_now(const BoxCopy& copy);

  Backend& backend_;
  Precision precision_;
  Index slab_cells_;
  Memory staging_;
};

}  // namespace halocline
