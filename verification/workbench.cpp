#include "verification/workbench.hpp"

namespace halocline {

Workbench::Workbench(Backend& backend, const Communicator& world, double seconds)
    : backend_(backend),
      world_(world),
      alone_(world.split(world.rank())),
      kernels_(make_kernels<CheckKernels>(backend)),
      seconds_(seconds) {}

double Workbench::copy_rate(const void* device, std::size_t bytes) {
  const Memory target = backend_.allocate(bytes, MemoryKind::device);
  return rate(2 * static_cast<double>(bytes), [&] { backend_.copy_bytes(target.get(), device, bytes); });
}

}  // namespace halocline
