#include "kernels/cpu/cpu_backend.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "core/errors.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "kernels/cpu/check_kernels.hpp"
#include "kernels/cpu/host_loops.hpp"

namespace halocline::cpu {
namespace {

constexpr Index huge_page = Index{2} << 20;

class CpuCourier final : public Courier {
 public:
  bool runs_beside_host() const override { return false; }
  void await_queue() override {}
  void start_download(std::size_t /*message*/, void* staging, const void* device,
                      std::size_t bytes) override {
    if (bytes > 0) std::memcpy(staging, device, bytes);
  }
  bool downloaded(std::size_t /*message*/) override { return true; }
  void start_upload(void* device, const void* staging, std::size_t bytes) override {
    std::memcpy(device, staging, bytes);
  }
  void begin_waiting() override { waiting_ = {}; }
  void end_waiting() override { seconds_waited_ += waiting_.seconds(); }
  double seconds_waited() override { return seconds_waited_; }

 private:
  Stopwatch waiting_;
  double seconds_waited_ = 0;
};

template <class Visit>
void for_each_page(Index bytes, const Visit& visit) {
#pragma omp parallel for schedule(static) if (bytes > huge_page)
  for (Index offset = 0; offset < bytes; offset += huge_page)
    visit(offset, std::min(huge_page, bytes - offset));
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(InstructionSet instructions) : instructions_(instructions) {}

  Memory allocate(std::size_t bytes, MemoryKind kind) override {
    const auto wanted = std::max<Index>(static_cast<Index>(bytes), 1);
    const Index alignment = wanted >= huge_page ? huge_page : 128;
    const Index size = round_up(wanted, alignment);
    Memory memory(static_cast<std::byte*>(std::aligned_alloc(alignment, size)),
                  [](std::byte* address) { std::free(address); });
    if (!memory) {
      throw Error(fmt::format("cannot allocate {} of host memory", format_bytes(static_cast<double>(bytes))));
    }
    if (alignment == huge_page)
      madvise(memory.get(), size, MADV_HUGEPAGE);  // Only a hint; it may be refused.
    if (kind == MemoryKind::device) {
      // All threads touch the pages first, which spreads them over the memory of a node's sockets.
      for_each_page(size,
                    [&](Index offset, Index count) { std::memset(memory.get() + offset, 0xFF, count); });
    }
    return memory;
  }

  std::unique_ptr<Courier> make_courier(std::size_t /*messages*/) override {
    return std::make_unique<CpuCourier>();
  }

  std::unique_ptr<CheckKernels> make_check_kernels() override { return cpu::make_check_kernels(*this); }

  void copy(std::span<const BoxCopy> copies) override {
    for (const BoxCopy& one : copies) cpu::copy(one);
  }

  void copy_bytes(void* to, const void* from, std::size_t bytes) override {
    for_each_page(static_cast<Index>(bytes), [&](Index offset, Index count) {
      std::memcpy(static_cast<std::byte*>(to) + offset, static_cast<const std::byte*>(from) + offset, count);
    });
  }

  void advance(const Pass& pass) override { cpu::advance(pass, instructions_); }

  void combine(const FieldView& target, const Combination& formula, const FieldView& first,
               const FieldView& second, const Box& box) override {
    cpu::combine(target, formula, first, second, box);
  }

  /// The window of the deepest pass fits any second-level cache, and redundant work stays at a few percent.
  int fastest_depth(const Pass& pass) override { return pass.depth(); }

  Index3 rim_widths(const Pass& pass) const override {
    const Index across = Index{pass.terms.kind.dimensions == 2 ? 8 : 4} * pass.depth();
    return {std::max<Index>(across, 64), across, across};
  }

  Survey survey(const FieldView& field, const Box& box, const Index3& cells) override {
    return cpu::survey(field, box, cells);
  }

  FixedPointSum sum(const FieldView& field, const Box& box, double bound) override {
    return cpu::sum(field, box, bound);
  }

  void wait() override {}

 private:
  InstructionSet instructions_;
};

}  // namespace
}  // namespace halocline::cpu

std::unique_ptr<halocline::Backend> halocline::make_cpu_backend(cpu::InstructionSet instructions) {
  return std::make_unique<cpu::CpuBackend>(instructions);
}
