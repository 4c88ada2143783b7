#pragma once

#include <memory>

#include "kernels/checks/formulas.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/cuda/shared_library.hpp"

namespace halocline::cuda {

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

  SharedLibrary library_;
  std::shared_ptr<void> handle_;
};

}  // namespace halocline::cuda
