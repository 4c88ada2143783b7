#include "io/output/folder_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>
#include <thread>

#include "core/errors.hpp"
#include "core/stopwatch.hpp"

namespace halocline {
namespace {

/// How long to wait for a lock. After a launcher is killed, its ranks can hold the lock for a second or two.
constexpr double patience_seconds = 4;

enum class Attempt { locked, busy, unsupported };

/// This kind of lock reaches across nodes on GPFS, Lustre and NFS. It ends when the process closes any
/// descriptor of the file, so nothing else may open that.
Attempt try_record_lock(const OpenFile& file) {
  struct flock whole_file {};
  whole_file.l_type = F_WRLCK;
  whole_file.l_whence = SEEK_SET;
  if (fcntl(file.descriptor(), F_SETLK, &whole_file) == 0) return Attempt::locked;
  return errno == EAGAIN || errno == EACCES || errno == EINTR ? Attempt::busy : Attempt::unsupported;
}

/// On GPFS this kind of lock is local to a node. It is taken too, because older versions take no other.
Attempt try_flock(const OpenFile& file) {
  if (flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0) return Attempt::locked;
  return errno == EWOULDBLOCK || errno == EINTR ? Attempt::busy : Attempt::unsupported;
}

Attempt try_both_locks(const OpenFile& file) {
  if (try_flock(file) == Attempt::busy) return Attempt::busy;
  const Attempt attempt = try_record_lock(file);
  if (attempt != Attempt::busy) return attempt;
  // On NFS the two kinds exclude each other, so the obstacle may be this process's own flock. The record lock
  // alone then keeps out both kinds.
  return flock(file.descriptor(), LOCK_UN) == 0 ? try_record_lock(file) : Attempt::busy;
}

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& folder) : path_(folder / ".halocline.lock") {
  const Stopwatch waiting;
  while (!try_lock()) {
    if (waiting.seconds() > patience_seconds) {
      throw InputError(
          fmt::format("another run is using '{}'; wait for it to end, or choose another folder with --output",
                      folder.string()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

FolderLock::~FolderLock() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

bool FolderLock::try_lock() {
  const OpenFile& file = file_.emplace(path_, O_RDWR | O_CREAT);
  const Attempt attempt = try_both_locks(file);
  enforced_ = attempt != Attempt::unsupported;
  // A holder removes the lock file on release, and a lock on a removed file excludes nobody. So the file that
  // was locked must still be the one at the path.
  return attempt != Attempt::busy && file.size_if_still_named().has_value();
}

}  // namespace halocline
