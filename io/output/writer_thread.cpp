#include "io/output/writer_thread.hpp"

#include <sched.h>
#include <unistd.h>

#include <utility>

#include "core/stopwatch.hpp"
#include "mpi/launch.hpp"

namespace halocline {
namespace {

/// If this fails, the thread stays where it is, which costs only speed.
void leave_the_ranks_processor() {
  cpu_set_t own;
  cpu_set_t others;
  if (!started_by_launcher() || sched_getaffinity(0, sizeof own, &own) != 0 || CPU_COUNT(&own) != 1) return;
  if (sched_getaffinity(getppid(), sizeof others, &others) != 0) return;
  CPU_OR(&others, &others, &own);
  CPU_XOR(&others, &others, &own);
  sched_setaffinity(0, sizeof others, &others);
}

}  // namespace

WriterThread::WriterThread() : thread_([this] { serve(); }) {}

WriterThread::~WriterThread() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void WriterThread::start(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  task_ = std::move(task);
  changed_.notify_all();
}

WriterThread::State WriterThread::state() const {
  const std::scoped_lock lock(mutex_);
  if (task_) return State::busy;
  return failure_ ? State::failed : State::succeeded;
}

double WriterThread::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !task_; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return std::exchange(seconds_, 0);
}

void WriterThread::serve() {
  leave_the_ranks_processor();
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return task_ || is_closing_; });
    if (is_closing_) return;
    lock.unlock();
    const Stopwatch stopwatch;
    std::exception_ptr failure;
    try {
      task_();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    task_ = nullptr;
    failure_ = std::move(failure);
    seconds_ = stopwatch.seconds();
    changed_.notify_all();
  }
}

}  // namespace halocline
