#include "kernels/cpu/memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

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

}  // namespace

Memory allocate(std::size_t bytes, MemoryKind kind) {
  const auto wanted = std::max<Index>(static_cast<Index>(bytes), 1);
  const Index alignment = wanted >= huge_page ? huge_page : 128;
  const Index size = round_up(wanted, alignment);
  Memory memory(static_cast<std::byte*>(std::aligned_alloc(alignment, size)),
                [](std::byte* address) { std::free(address); });
  if (!memory)
    throw Error(fmt::format("cannot allocate {} of host memory", format_bytes(static_cast<double>(bytes))));
  if (alignment == huge_page) madvise(memory.get(), size, MADV_HUGEPAGE);  // Only a hint; it may be refused.
  if (kind == MemoryKind::device) {
    // First touch by all threads spreads the pages over the NUMA domains.
    for_each_page(size, [&](Index offset, Index count) { std::memset(memory.get() + offset, 0xFF, count); });
  }
  return memory;
}

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  for_each_page(static_cast<Index>(bytes), [&](Index offset, Index count) {
    std::memcpy(static_cast<std::byte*>(to) + offset, static_cast<const std::byte*>(from) + offset, count);
  });
}

}  // namespace halocline::cpu
