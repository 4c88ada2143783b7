#include "io/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace halocline {
namespace {

namespace fs = std::filesystem;

enum class Action { read, write, create_folder };

[[noreturn]] void fail(Action action, const fs::path& path, int cause) {
  constexpr std::array verbs{"read", "write", "create the folder"};
  std::string_view advice;
  if (cause == ENOSPC || cause == EDQUOT)
    advice = "; the disk is full, so free some space or choose another folder";
  if (cause == EROFS || (cause == EACCES && action != Action::read))
    advice = "; choose a folder that you can write to";
  throw FileError(fmt::format("cannot {} '{}': {}{}", verbs.at(static_cast<std::size_t>(action)),
                              path.string(), std::strerror(cause), advice));
}

/// Repeats a system call that a signal interrupted.
template <class Call>
auto uninterrupted(const Call& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

fs::path unused_name(const fs::path& path, std::string_view suffix) {
  fs::path name = fmt::format("{}{}", path.string(), suffix);
  for (int number = 2; fs::exists(fs::symlink_status(name)); ++number)
    name = fmt::format("{}{}.{}", path.string(), suffix, number);
  return name;
}

}  // namespace

OpenFile::OpenFile(fs::path path, int flags)
    : path_(std::move(path)),
      descriptor_(uninterrupted([&] { return open(path_.c_str(), flags | O_CLOEXEC, 0666); })) {
  if (descriptor_ < 0) fail((flags & O_ACCMODE) == O_RDONLY ? Action::read : Action::write, path_, errno);
}

// A failed write shows in `sync`, which the writers of results call, so the status of `close` is ignored.
OpenFile::~OpenFile() { close(descriptor_); }

void OpenFile::write(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t written = uninterrupted([&] { return ::write(descriptor_, text.data(), text.size()); });
    if (written < 0) fail(Action::write, path_, errno);
    text.remove_prefix(written);
  }
}

void OpenFile::write_at(std::uintmax_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = uninterrupted(
        [&] { return pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
    if (written < 0) fail(Action::write, path_, errno);
    bytes = bytes.subspan(written);
    offset += written;
  }
}

std::size_t OpenFile::read_at(std::uintmax_t offset, std::span<std::byte> bytes) const {
  std::size_t total = 0;
  while (total < bytes.size()) {
    const ssize_t count = uninterrupted([&] {
      return pread(descriptor_, &bytes[total], bytes.size() - total, static_cast<off_t>(offset + total));
    });
    if (count < 0) fail(Action::read, path_, errno);
    if (count == 0) break;
    total += count;
  }
  return total;
}

void OpenFile::read_in_pieces(const std::function<void(std::string_view)>& take) const {
  std::string buffer(std::size_t{1} << 20U, '\0');
  for (std::uintmax_t offset = 0;; offset += buffer.size()) {
    const std::size_t count = read_at(offset, std::as_writable_bytes(std::span(buffer)));
    if (count > 0) take(std::string_view(buffer).substr(0, count));
    if (count < buffer.size()) return;
  }
}

std::optional<std::uintmax_t> OpenFile::size_if_still_named() const {
  struct stat opened {};
  struct stat named {};
  if (fstat(descriptor_, &opened) != 0 || stat(path_.c_str(), &named) != 0) {
    // NFS gives ESTALE for an open file that another host has deleted.
    if (errno != ENOENT && errno != ESTALE) fail(Action::read, path_, errno);
    return {};
  }
  if (opened.st_dev != named.st_dev || opened.st_ino != named.st_ino) return {};
  return opened.st_size;
}

void OpenFile::reserve(std::uintmax_t offset, std::uintmax_t bytes) const {
  // Not posix_fallocate: where the file system lacks fallocate, that emulates it by writing to every block.
  const int status = uninterrupted(
      [&] { return fallocate(descriptor_, 0, static_cast<off_t>(offset), static_cast<off_t>(bytes)); });
  if (status < 0 && errno != EOPNOTSUPP && errno != ENOSYS) fail(Action::write, path_, errno);
}

void OpenFile::resize(std::uintmax_t bytes) const {
  if (uninterrupted([&] { return ftruncate(descriptor_, static_cast<off_t>(bytes)); }) < 0)
    fail(Action::write, path_, errno);
}

void OpenFile::start_sync(std::uintmax_t offset, std::uintmax_t bytes) const {
  // Only a hint, which a file system may refuse. `sync` reports a write that fails.
  sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(bytes), SYNC_FILE_RANGE_WRITE);
}

void OpenFile::sync() const {
  // EINVAL says that this kind of file has nothing to sync.
  if (uninterrupted([&] { return fsync(descriptor_); }) < 0 && errno != EINVAL)
    fail(Action::write, path_, errno);
}

PendingFile::PendingFile(const fs::path& final_path)
    : final_path_(final_path), path_(final_path.string() + std::string(suffix)) {}

PendingFile::~PendingFile() {
  std::error_code ignored;
  fs::remove(path_, ignored);
}

void PendingFile::commit() const {
  OpenFile(path_, O_WRONLY).sync();
  if (std::rename(path_.c_str(), final_path_.c_str()) != 0) fail(Action::write, final_path_, errno);
  OpenFile(fs::absolute(final_path_).parent_path(), O_RDONLY | O_DIRECTORY).sync();
}

void write_whole_file(const fs::path& path, std::string_view text) {
  write_whole_file(path, std::initializer_list<std::string_view>{text});
}

void write_whole_file(const fs::path& path, std::initializer_list<std::string_view> pieces) {
  const PendingFile pending(path);
  const OpenFile file(pending.path(), O_WRONLY | O_CREAT | O_TRUNC);
  for (const std::string_view piece : pieces) file.write(piece);
  file.sync();
  pending.commit();
}

fs::path set_aside(const fs::path& path, std::string_view suffix) {
  fs::path target = unused_name(path, suffix);
  if (std::rename(path.c_str(), target.c_str()) != 0) fail(Action::write, target, errno);
  return target;
}

fs::path copy_aside(const fs::path& path, std::string_view suffix) {
  fs::path target = unused_name(path, suffix);
  write_whole_file(target, read_file(path));
  return target;
}

std::string read_file(const fs::path& path, std::size_t most_bytes) {
  const OpenFile file(path, O_RDONLY);
  std::string text;
  std::array<char, 1 << 16> buffer{};
  while (text.size() < most_bytes) {
    const std::size_t wanted = std::min(buffer.size(), most_bytes - text.size());
    const ssize_t count = uninterrupted([&] { return read(file.descriptor(), buffer.data(), wanted); });
    if (count < 0) fail(Action::read, path, errno);
    if (count == 0) break;
    text.append(buffer.data(), count);
  }
  return text;
}

void make_folder(const fs::path& path) {
  std::error_code status;
  fs::create_directories(path, status);
  if (status) fail(Action::create_folder, path, status.value());
}

}  // namespace halocline
