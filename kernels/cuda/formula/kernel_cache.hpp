#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace halocline::cuda {

/// Sixteen hexadecimal digits.
std::string digest_of(std::string_view bytes);

/// Keeps compiled kernels in a folder, which any number of ranks and jobs may share.
///
/// It needs no lock, since a file appears whole by a rename. A file holds its whole key and a checksum, so
/// one that is damaged or belongs to another key counts as absent. A folder that cannot be read or written is
/// no error: the kernels are then compiled each time.
class KernelCache {
 public:
  /// An empty path turns the cache off.
  explicit KernelCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// In HALOCLINE_CACHE if that is set, and otherwise in the user's folder of caches.
  static KernelCache of_user();

  std::optional<std::string> find(const std::string& key) const;
  void keep(const std::string& key, const std::string& code) const;

 private:
  std::filesystem::path file_of(const std::string& key) const {
    return folder_ / (digest_of(key) + ".kernel");
  }

  std::filesystem::path folder_;
};

}  // namespace halocline::cuda
