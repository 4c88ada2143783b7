#include "kernels/cuda/checks/cublas.hpp"

#include <fmt/format.h>

#include <iostream>

#include "core/errors.hpp"

namespace halocline::cuda {

template <class... Arguments>
void Cublas::call(const char* name, Arguments... arguments) const {
  if (const int status = library_.function<int(Arguments...)>(name)(arguments...); status != 0)
    throw Error(fmt::format("{} failed with status {}", name, status));
}

Cublas::Cublas(cudaStream_t stream) : library_(SharedLibrary::of_toolkit("cublas")) {
  void* handle = nullptr;
  call("cublasCreate_v2", &handle);
  handle_.reset(handle, [this](void* released) {
    try {
      call("cublasDestroy_v2", released);
    } catch (const Error& error) {
      std::cerr << "warning: " << error.what() << '\n';
    }
  });
  call("cublasSetStream_v2", handle, stream);
}

/// cuBLAS stores by columns, so it sees each matrix transposed, and computes right^T left^T = result^T.
template <class Real>
void Cublas::multiply(const Product<Real>& job) const {
  constexpr int as_stored = 0;
  const Real one = 1;
  const Real zero = 0;
  const auto narrow = [](Index count) { return static_cast<int>(count); };
  call(std::is_same_v<Real, float> ? "cublasSgemm_v2" : "cublasDgemm_v2", handle_.get(), as_stored, as_stored,
       narrow(job.result.columns), narrow(job.result.rows), narrow(job.left.columns), &one, job.right.data,
       narrow(job.right.pitch), job.left.data, narrow(job.left.pitch), &zero, job.result.data,
       narrow(job.result.pitch));
}

template void Cublas::multiply(const Product<float>&) const;
template void Cublas::multiply(const Product<double>&) const;

}  // namespace halocline::cuda
