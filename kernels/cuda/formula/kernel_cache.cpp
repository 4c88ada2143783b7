#include "kernels/cuda/formula/kernel_cache.hpp"

#include <fmt/format.h>

#include <fstream>
#include <random>
#include <sstream>

#include "core/split_mix.hpp"
#include "core/text.hpp"

namespace halocline::cuda {

std::string digest_of(std::string_view bytes) {
  std::uint64_t digest = 0;
  for (const unsigned char byte : bytes) digest = split_mix(digest, byte);
  return format_checksum(digest);
}

KernelCache KernelCache::of_user() {
  if (const char* chosen = std::getenv("HALOCLINE_CACHE")) return KernelCache(chosen);
  for (const auto& [variable, folder] :
       {std::pair{"XDG_CACHE_HOME", "halocline"}, {"HOME", ".cache/halocline"}}) {
    if (const char* base = std::getenv(variable); base != nullptr && *base != '\0')
      return KernelCache(std::filesystem::path(base) / folder);
  }
  return KernelCache({});
}

/// A file holds the key, the digest of the code, and the code.
std::optional<std::string> KernelCache::find(const std::string& key) const {
  if (folder_.empty()) return {};
  std::ostringstream whole;
  whole << std::ifstream(file_of(key), std::ios::binary).rdbuf();
  const std::string contents = std::move(whole).str();
  const std::size_t start = key.size() + digest_of("").size();
  if (contents.size() < start) return {};
  std::string code = contents.substr(start);
  return contents.starts_with(key + digest_of(code)) ? std::optional(std::move(code)) : std::nullopt;
}

void KernelCache::keep(const std::string& key, const std::string& code) const {
  if (folder_.empty()) return;
  std::error_code failure;
  std::filesystem::create_directories(folder_, failure);
  std::random_device random;
  const std::filesystem::path draft =
      fmt::format("{}.{:08x}{:08x}.part", file_of(key).string(), random(), random());
  std::ofstream file(draft, std::ios::binary);
  file << key << digest_of(code) << code;
  file.close();
  if (file) std::filesystem::rename(draft, file_of(key), failure);
  if (!file || failure) std::filesystem::remove(draft, failure);
}

}  // namespace halocline::cuda
