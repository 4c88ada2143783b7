#pragma once

#include <cstddef>
#include <memory>

namespace halocline {

/// A sequence of work on a device. The three run side by side.
enum class Lane {
  queue,  ///< The back end's own, with all its kernels.
  downloads,
  uploads,
};

/// A point in a lane, for which the host and the other lanes can wait.
class Marker {
 public:
  virtual ~Marker() = default;

  /// Moves the marker to the end of the work that a lane has been given so far.
  virtual void set(Lane lane) = 0;

  /// Makes the work that a lane is given from now on wait for the marker, where it is now.
  virtual void hold_back(Lane lane) = 0;

  virtual bool is_reached() = 0;
};

/// Copies halo messages between memories, while the back end's queue goes on computing.
class AsyncCopier {
 public:
  virtual ~AsyncCopier() = default;

  /// Whether the lanes run asynchronously to the host. True on a GPU, false on the CPU.
  virtual bool is_asynchronous() const = 0;

  virtual void copy(Lane lane, void* to, const void* from, std::size_t bytes) = 0;

  /// The copier must outlive the marker.
  virtual std::unique_ptr<Marker> make_marker() = 0;

  /// These enclose a time in which the queue has nothing to do but wait for messages.
  virtual void begin_waiting() = 0;
  virtual void end_waiting() = 0;

  /// The total time that the queue has spent between begin_waiting and end_waiting.
  virtual double seconds_waited() = 0;
};

}  // namespace halocline
