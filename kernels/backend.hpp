#pragma once

#include <memory>
#include <span>

#include "kernels/checks/check_kernels.hpp"
#include "kernels/memory.hpp"
#include "kernels/pass.hpp"
#include "kernels/physics/combination.hpp"
#include "kernels/physics/reductions.hpp"

namespace halocline {

/// Copies the cells of `box` between two views of one precision.
struct BoxCopy {
  FieldView from;
  FieldView to;
  Box box;
};

/// Moves messages between device and staging memory, beside a back end's queue.
class Courier {
 public:
  virtual ~Courier() = default;

  /// Whether the queue and the transfers go on while the host does something else.
  virtual bool runs_beside_host() const = 0;

  /// Makes the downloads started from now on wait for the work queued so far.
  virtual void await_queue() = 0;

  /// Downloads finish in order. One of no bytes merely tells when the awaited work is done.
  virtual void start_download(std::size_t message, void* staging, const void* device, std::size_t bytes) = 0;
  virtual bool downloaded(std::size_t message) = 0;

  /// Starts an upload at once.
  virtual void start_upload(void* device, const void* staging, std::size_t bytes) = 0;

  /// Marks the point from which the queue has nothing to do but wait for messages.
  virtual void begin_waiting() = 0;

  /// Makes the work queued from now on wait for the uploads started so far.
  virtual void end_waiting() = 0;

  /// The time the queue has spent between those two marks, in all.
  virtual double seconds_waited() = 0;
};

/// A device that computes on fields. Its operations form a queue: they take effect in order, and those
/// that return nothing may return before they have.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Device memory comes filled with NaNs, so that a cell that nothing wrote cannot pass for a value.
  virtual Memory allocate(std::size_t bytes, MemoryKind kind) = 0;

  virtual std::unique_ptr<Courier> make_courier(std::size_t messages) = 0;
  virtual std::unique_ptr<CheckKernels> make_check_kernels() = 0;

  virtual void copy(std::span<const BoxCopy> copies) = 0;

  /// Copies between any memories as fast as the device can. Within its own, this is the ceiling for one
  /// step per pass.
  virtual void copy_bytes(void* to, const void* from, std::size_t bytes) = 0;

  virtual void advance(const Pass& pass) = 0;

  /// Sets the cells of `box` in `target`, which may be one of the other two, to a formula of theirs.
  virtual void combine(const FieldView& target, const Combination& formula, const FieldView& first,
                       const FieldView& second, const Box& box) = 0;

  /// The number of steps, up to those of `pass`, at which such passes run fastest. May write its target.
  virtual int fastest_depth(const Pass& pass) = 0;

  /// How thick the regions along a block's faces should be, for such a pass over them to waste no work.
  virtual Index3 rim_widths(const Pass& pass) const = 0;

  /// `cells` is the size of the whole grid, from which the checksum takes a cell's global index.
  virtual Survey survey(const FieldView& field, const Box& box, const Index3& cells) = 0;

  /// `bound` is at least the magnitude of every value.
  virtual FixedPointSum sum(const FieldView& field, const Box& box, double bound) = 0;

  /// Returns when the queue is empty.
  virtual void wait() = 0;
};

}  // namespace halocline
