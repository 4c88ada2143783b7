#include "kernels/cuda/shared_library.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include "core/errors.hpp"

namespace halocline::cuda {

SharedLibrary::SharedLibrary(const std::vector<std::string>& files) {
  std::vector<std::string> reasons;
  for (const std::string& file : files) {
    file_ = file;
    handle_ = dlopen(file_.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    reasons.emplace_back(dlerror());
  }
  throw Error(fmt::format("{} could not be loaded ({})", files.front(), reasons.front()));
}

SharedLibrary SharedLibrary::of_toolkit(const std::string& name) {
  const std::string any = fmt::format("lib{}.so", name);
  const std::string own = fmt::format("{}.{}", any, CUDART_VERSION / 1000);
  return SharedLibrary({own, HALOCLINE_CUDA_LIBRARY_FOLDER "/" + own, any + ".12", any});
}

void* SharedLibrary::address_of(const char* name) const {
  void* const address = dlsym(handle_, name);
  if (address == nullptr) throw Error(fmt::format("{} has no {}", file_, name));
  return address;
}

}  // namespace halocline::cuda
