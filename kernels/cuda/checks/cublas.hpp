#pragma once

#include <memory>

#include "kernels/checks/formulas.hpp"
#include "kernels/cuda/runtime.hpp"

namespace halocline::cuda {

/// cuBLAS, loaded when it is wanted, so that the program builds and starts without it.
class Cublas {
 public:
  /// Throws an Error that says why, if the library is absent or cannot start.
  explicit Cublas(cudaStream_t stream);
  Cublas(const Cublas&) = delete;
  Cublas& operator=(const Cublas&) = delete;

  /// In the default math mode, which does not use TF32.
  template <class Real>
  void multiply(const Product<Real>& job) const;

 private:
  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const;

  void* library_;  ///< Never unloaded: its kernels stay registered with the driver.
  std::shared_ptr<void> handle_;
};

}  // namespace halocline::cuda
