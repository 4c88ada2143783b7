#pragma once

#include <cstddef>

namespace halocline {

/// Copies halo messages between device and staging memory, while the back end's queue goes on computing.
class AsyncCopier {
 public:
  virtual ~AsyncCopier() = default;

  /// Whether the queue and the copies run asynchronously to the host. True on a GPU, false on the CPU.
  virtual bool is_asynchronous() const = 0;

  /// Makes the downloads started from now on wait for the work queued so far.
  virtual void await_queue() = 0;

  /// Downloads finish in order.
  virtual void start_download(std::size_t message, void* staging, const void* device, std::size_t bytes) = 0;

  /// Replaces start_download for a message that MPI reads from device memory. The message counts as
  /// downloaded once the work queued before await_queue is done.
  virtual void skip_download(std::size_t message) = 0;

  virtual bool downloaded(std::size_t message) = 0;

  /// Starts an upload at once.
  virtual void start_upload(void* device, const void* staging, std::size_t bytes) = 0;

  /// Marks the point from which the queue has nothing to do but wait for messages.
  virtual void begin_waiting() = 0;

  /// Makes the work queued from now on wait for the uploads started so far.
  virtual void end_waiting() = 0;

  /// The total time that the queue has spent between begin_waiting and end_waiting.
  virtual double seconds_waited() = 0;
};

}  // namespace halocline
