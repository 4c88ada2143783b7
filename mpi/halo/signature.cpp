#include "mpi/halo/signature.hpp"

#include <array>

namespace halocline {
namespace {

using Pattern = std::array<int, signature_bytes / sizeof(int)>;

Pattern pattern_of(const Signature& signature) {
  Pattern pattern{};
  for (std::size_t i = 0; i < pattern.size(); ++i)
    pattern[i] = static_cast<int>(i) + (i % 2 == 0 ? signature.sender : signature.receiver);
  return pattern;
}

}  // namespace

void Signature::write(Backend& backend, std::byte* address) const {
  const Pattern pattern = pattern_of(*this);
  backend.copy_bytes(address, pattern.data(), signature_bytes);
  backend.wait();
}

/// The bytes first go to this rank's device, as a halo would.
bool Signature::is_at(Backend& backend, const std::byte* address) const {
  const Memory on_device = backend.allocate(signature_bytes, MemoryKind::device);
  Pattern found{};
  backend.copy_bytes(on_device.get(), address, signature_bytes);
  backend.copy_bytes(found.data(), on_device.get(), signature_bytes);
  backend.wait();
  return found == pattern_of(*this);
}

}  // namespace halocline
