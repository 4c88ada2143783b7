#pragma once

#include "core/halo_layout.hpp"
#include "kernels/cpu/fields/host_field.hpp"
#include "kernels/fields/slab_transfer.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

/// A rank's block on its device, with the operations on any distributed field. It holds no field itself. No
/// result depends on the decomposition.
class Subdomain {
 public:
  /// Collective.
  Subdomain(Backend& backend, const Communicator& communicator, Grid grid, HaloLayout layout,
            Precision precision);

  Backend& backend() const { return backend_; }
  const Communicator& communicator() const { return communicator_; }
  const Grid& grid() const { return grid_; }
  const HaloLayout& layout() const { return layout_; }
  Precision precision() const { return precision_; }
  SlabTransfer& transfer() { return transfer_; }

  /// The indices that this rank owns, for a field at `location`.
  Box owned(Location location = Location::centre) const {
    return layout_.owned(communicator_.rank(), location);
  }

  /// Copies a box of this rank's values to the host.
  HostField download(const FieldView& field, const Box& box);

  // The rest is collective.

  /// Sets each rank's own values, by calling `produce` to fill one slab at a time on the host. A failure on
  /// any rank is a SharedError.
  void fill(const FieldView& field, const SlabTransfer::Visitor& produce);

  FieldStatistics statistics(const FieldView& field) const;
  FieldStatistics statistics_in_single(const FieldView& field) const;

  /// The sum of all values, or NaN if one is not finite.
  double total(const FieldView& field) const;

  /// Only for equal cells and a field without voids; RegionMeter does the rest. `statistics` must be those of
  /// the field as it is now, and finite.
  double mean(const FieldView& field, const FieldStatistics& statistics) const;

 private:
  FixedPointSum sum(const FieldView& field, double bound) const;

  Backend& backend_;
  const Communicator& communicator_;
  Grid grid_;
  HaloLayout layout_;
  Precision precision_;
  SlabTransfer transfer_;
};

}  // namespace halocline
