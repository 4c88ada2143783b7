#pragma once

#include <cstddef>

namespace halocline {

/// Copies halo messages between device and staging memory, while the back end's queue goes on computing.
class AsyncCopier {
 public:
  virtual ~AsyncCopier() = default;

  /// Whether the queue and the copies go on while the host does something else.
  virtual bool runs_beside_host() const = 0;

  /// Makes the downloads started from now on wait for the work queued so far.
  virtual void await_queue() = 0;

  /// Downloads finish in order.
  virtual void start_download(std::size_t message, void* staging, const void* device, std::size_t bytes) = 0;

  /// For a message that stays on the device. It counts as downloaded once the awaited work is done.
  virtual void skip_download(std::size_t message) = 0;

  virtual bool downloaded(std::size_t message) = 0;

  /// Starts an upload at once.
  virtual void start_upload(void* device, const void* staging, std::size_t bytes) = 0;

  /// Marks the point from which the queue has nothing to do but wait for messages.
  virtual void begin_waiting() = 0;

  /// Makes the work queued from now on wait for the uploads started so far.
  virtual void end_waiting() = 0;

  /// The total time that the queue has spent between those two marks.
  virtual double seconds_waited() = 0;
};

}  // namespace halocline
