#include "io/output/folder_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <thread>

#include "core/errors.hpp"
#include "core/stopwatch.hpp"

namespace halocline {
namespace {

/// How long to wait for a lock. After a launcher is killed, its ranks can hold the lock for a second or two.
constexpr double patience_seconds = 4;

bool is_still_named(const OpenFile& file, const std::filesystem::path& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(file.descriptor(), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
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
  // A holder removes the lock file on release, and a lock on a removed file excludes nobody. So the file that
  // was locked must still be the one at the path.
  if (flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0) return is_still_named(file, path_);
  if (errno == EWOULDBLOCK || errno == EINTR) return false;
  enforced_ = false;
  return true;
}

}  // namespace halocline
