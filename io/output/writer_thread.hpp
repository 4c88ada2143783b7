#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace halocline {

/// A thread that takes one task at a time. Its destructor waits for the task in hand.
///
/// If a launcher has bound the rank to one processor, the rank keeps that one busy. This thread then runs on
/// the launcher's other processors.
class WriterThread {
 public:
  enum class State { busy, succeeded, failed };

  WriterThread();
  ~WriterThread();
  WriterThread(const WriterThread&) = delete;
  WriterThread& operator=(const WriterThread&) = delete;

  /// The task before it must have been waited for.
  void start(std::function<void()> task);

  State state() const;

  /// Waits for the task, and returns the seconds that it took, or throws its exception.
  double wait();

 private:
  void serve();

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> task_;  ///< Empty once it has ended.
  std::exception_ptr failure_;
  double seconds_ = 0;
  bool is_closing_ = false;
  std::thread thread_;
};

}  // namespace halocline
