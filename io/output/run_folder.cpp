#include "io/output/run_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <optional>

#include "io/files.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view snapshot_prefix = "snapshot_";
constexpr std::string_view checkpoint_prefix = "checkpoint_";

std::string numbered_name(std::string_view prefix, Index number) {
  return fmt::format("{}{:0{}}.h5", prefix, number, prefix == snapshot_prefix ? 6 : 12);
}

/// The inverse of numbered_name. Returns nothing if `name` does not have exactly that form.
std::optional<Index> number_in(std::string_view name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return {};
  Index number = -1;
  std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
  if (number < 0 || name != numbered_name(prefix, number)) return {};
  return number;
}

bool is_unfinished(const fs::path& file) { return file.extension() == PendingFile::suffix; }

}  // namespace

fs::path RunFolder::snapshot(Index number) const { return path_ / numbered_name(snapshot_prefix, number); }

fs::path RunFolder::checkpoint(Index step) const { return path_ / numbered_name(checkpoint_prefix, step); }

std::optional<Index> RunFolder::snapshot_number(std::string_view name) {
  return number_in(name, snapshot_prefix);
}

RunFolder::NumberedFiles RunFolder::snapshots() const { return numbered(snapshot_prefix); }

RunFolder::NumberedFiles RunFolder::checkpoints() const { return numbered(checkpoint_prefix); }

std::vector<fs::path> RunFolder::run_files() const {
  const std::array fixed{case_file(), history(), summary(), series()};
  std::vector<fs::path> files = entries();
  std::erase_if(files, [&](const fs::path& file) {
    const std::string name = (is_unfinished(file) ? file.stem() : file.filename()).string();
    return std::ranges::count(fixed, path_ / name) == 0 && !number_in(name, snapshot_prefix) &&
           !number_in(name, checkpoint_prefix);
  });
  return files;
}

void RunFolder::remove_unfinished_files() const {
  for (const fs::path& file : run_files()) {
    if (is_unfinished(file)) fs::remove(file);
  }
}

std::vector<fs::path> RunFolder::entries() const {
  std::vector<fs::path> files;
  std::error_code status;
  const bool is_folder = fs::is_directory(path_, status);
  // A folder that the disk fails to show must not pass for an empty one.
  if (status.value() == EIO || status.value() == ESTALE)
    throw FileError(fmt::format("cannot read '{}': {}", path_.string(), status.message()));
  if (!is_folder) return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) files.push_back(entry.path());
  return files;
}

RunFolder::NumberedFiles RunFolder::numbered(std::string_view prefix) const {
  NumberedFiles files;
  for (const fs::path& file : entries()) {
    if (const std::optional<Index> number = number_in(file.filename().string(), prefix))
      files[*number] = file;
  }
  return files;
}

}  // namespace halocline
