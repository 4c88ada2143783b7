#pragma once

#include <memory>
#include <span>
#include <string>

#include "kernels/cuda/queue.hpp"

namespace halocline::cuda {

/// A generated kernel on this process's card. It comes from the cache, or else is compiled.
class LoadedKernel {
 public:
  /// Throws Error.
  LoadedKernel(const Queue& queue, const std::string& source, int threads, int shared_bytes = 0);

  /// The thread blocks that the whole card holds at once.
  int resident_blocks() const { return resident_blocks_; }

  /// `arguments` holds the address of each.
  void launch(int blocks, std::span<void*> arguments) const;

 private:
  const Queue& queue_;
  int architecture_;
  int threads_;
  int shared_bytes_;
  std::shared_ptr<void> module_;
  void* function_ = nullptr;
  int resident_blocks_ = 0;
};

}  // namespace halocline::cuda
