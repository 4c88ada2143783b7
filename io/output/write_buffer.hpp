#pragma once

#include <memory>
#include <span>
#include <vector>

#include "io/output/file_shares.hpp"
#include "kernels/backend.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

/// A copy of a rank's share of some fields, in the order of the file. The run fills it, and another thread
/// then writes it while the fields move on. The two never use it at the same time.
class WriteBuffer {
 public:
  /// The most that is traded, downloaded or written at once.
  static constexpr Index default_piece_bytes = Index{8} << 20;

  /// The memory that a rank's buffer takes, without its staging memory for two pieces.
  static double bytes(std::span<const FileShares> fields, int rank);

  /// `downloads` is a second back end on the same device, for memory that the host cannot read, or else null.
  WriteBuffer(Backend& backend, MemoryKind kind, std::unique_ptr<Backend> downloads,
              std::span<const FileShares> fields, int rank, Index piece_bytes = default_piece_bytes);

  /// Collective. Copies a field in. The ranks trade the values that lie in each other's shares, so the
  /// communicator must carry no other messages.
  void capture(const Communicator& communicator, std::size_t field, const FieldView& view);

  // The rest does not communicate, and leaves the first back end alone.

  const FileShares& shares(std::size_t field) const { return fields_[field].shares; }
  Index piece_bytes() const { return piece_bytes_; }

  /// Up to a piece of the values that this rank holds, in host memory. It is valid until the next call.
  std::byte* load(std::size_t field, const Stretch& values);

  /// Host memory for one piece, which `load` does not use.
  std::byte* scratch() { return incoming_.get(); }

 private:
  struct HeldStretch {
    Stretch values;
    Memory memory;
  };

  struct HeldField {
    FileShares shares;
    std::vector<HeldStretch> stretches{};
    std::vector<FieldView> views{};  ///< Of the stretches' boxes.
  };

  std::vector<Box> pieces_of(const Box& box, const FileShares& shares) const;
  void trade(const Communicator& communicator, const HeldField& field, const FieldView& view, int distance);

  Backend& backend_;
  std::unique_ptr<Backend> downloads_;
  Index piece_bytes_;
  Memory outgoing_;
  Memory incoming_;
  std::vector<HeldField> fields_;
};

}  // namespace halocline
