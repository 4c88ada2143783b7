#pragma once

#include <functional>
#include <vector>

#include "kernels/backend.hpp"

namespace halocline {

/// Moves a rank's block to and from the host a slab at a time, so that the host never holds a field.
class SlabTransfer {
 public:
  using Visitor = std::function<void(const FieldView& slab)>;

  /// Large enough for fast I/O, and far below the 2 GiB that one MPI-IO call can take.
  static constexpr Index default_slab_cells = Index{1} << 22;

  SlabTransfer(Backend& backend, const Box& block, Precision precision,
               Index slab_cells = default_slab_cells);

  const std::vector<Box>& slabs() const { return slabs_; }

  /// Has `produce` write each slab, packed in host memory, and copies it into `field`.
  void upload(const FieldView& field, const Visitor& produce);

  /// Shows `consume` each slab of `field`, packed in host memory.
  void download(const FieldView& field, const Visitor& consume);

  /// The same for a part of the block.
  void download(const FieldView& field, const Box& part, const Visitor& consume);

  /// Shows `visit` each slab as scratch space.
  void visit_scratch(const Visitor& visit);

 private:
  void copy_now(const BoxCopy& copy);

  Backend& backend_;
  Precision precision_;
  std::vector<Box> slabs_;
  Memory staging_;
};

}  // namespace halocline
