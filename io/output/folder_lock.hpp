#pragma once

#include <filesystem>
#include <optional>

#include "io/files.hpp"

namespace halocline {

/// Keeps other processes out of a folder. The operating system releases the lock when its holder dies, so a
/// killed run does not block the next.
class FolderLock {
 public:
  /// Throws InputError if another process holds the lock and keeps it for a few seconds more.
  explicit FolderLock(const std::filesystem::path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  /// False on a file system without `fcntl` locks.
  bool enforced() const { return enforced_; }

 private:
  bool try_lock();

  std::filesystem::path path_;
  std::optional<OpenFile> file_;
  bool enforced_ = true;
};

}  // namespace halocline
