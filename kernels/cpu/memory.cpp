#include "kernels/cpu/memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "core/errors.hpp"
#include "core/index.hpp"
#include "core/text.hpp"

namespace halocline::cpu {
namespace {

constexpr Index huge_page = Index{2} << 20;

template <class Visit>
void for_each_page(Index bytes, const Visit& visit) {
#pragma omp parallel for schedule(static) if (bytes > huge_page)
  for (Index offset = 0; offset < bytes; offset += huge_page)
    visit(offset, std::min(huge_page, bytes - offset));
}

/// Arrays that all start on a huge page would compete for the same few sets of each cache.
Index next_shift() {
  constexpr Index step = (16 << 10) + 384;
  static std::atomic<unsigned> count = 0;
  return count++ % 16 * step;
}

void free_memory(std::byte* address) { std::free(address); }
void free_from_page_start(std::byte* address) {
  std::free(address - reinterpret_cast<std::uintptr_t>(address) % huge_page);
}

}  // namespace

Memory allocate(std::size_t bytes, MemoryKind kind) {
  const auto wanted = std::max<Index>(static_cast<Index>(bytes), 1);
  const bool is_large = wanted >= huge_page;
  const Index alignment = is_large ? huge_page : 128;
  const Index shift = is_large && kind == MemoryKind::device ? next_shift() : 0;
  const Index size = round_up(shift + wanted, alignment);
  auto* const start = static_cast<std::byte*>(std::aligned_alloc(alignment, size));
  if (start == nullptr)
    throw Error(fmt::format("cannot allocate {} of host memory", format_bytes(static_cast<double>(bytes))));
  Memory memory(start + shift, is_large ? free_from_page_start : free_memory);
  if (is_large) madvise(start, size, MADV_HUGEPAGE);  // Only a hint; it may be refused.
  if (kind == MemoryKind::device) {
    // First touch by all threads spreads the pages over the NUMA domains.
    for_each_page(size, [&](Index offset, Index count) { std::memset(start + offset, 0xFF, count); });
  }
  return memory;
}

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  for_each_page(static_cast<Index>(bytes), [&](Index offset, Index count) {
    std::memcpy(static_cast<std::byte*>(to) + offset, static_cast<const std::byte*>(from) + offset, count);
  });
}

}  // namespace halocline::cpu
