#pragma once

#include <filesystem>

#include "io/history_file.hpp"
#include "io/snapshot_header.hpp"
#include "kernels/slab_transfer.hpp"
#include "problem/host_field.hpp"
#include "solver/stepper.hpp"

namespace halocline {

/// The steppers' fields on all ranks, seen as one. Every operation is collective, and none of their
/// results depends on the decomposition.
class DistributedField {
 public:
  DistributedField(Backend& backend, const Communicator& communicator, const Grid& grid,
                   const Stepper& stepper);

  /// Has `produce` write each slab of each block. A failure on any rank is a SharedError.
  void fill(const SlabTransfer::Visitor& produce);

  Survey survey() { return survey(stepper_.field()); }

  /// Of any field with the stepper's layout.
  Survey survey(const FieldView& field);

  /// The sum over such a field's cells, or NaN if one is not finite.
  double total(const FieldView& field);

  /// A part of this rank's block. This alone is not collective.
  HostField download(const Box& box);

  /// The survey must be of the present, finite field.
  double mean(const Survey& survey);

  /// NaN if the exact solution is not finite.
  ErrorNorms errors_against(const Expression& exact, double time);

  void write(const std::filesystem::path& path, const SnapshotHeader& header);

 private:
  void visit_errors(const Expression& exact, double time, const SlabTransfer::Visitor& visit);

  Backend& backend_;
  const Communicator& communicator_;
  Grid grid_;
  const Stepper& stepper_;
  SlabTransfer transfer_;
};

}  // namespace halocline
