#pragma once

#include <string>
#include <vector>

namespace halocline::cuda {

/// A library that is loaded when it is wanted, so that the program builds and starts without it. It is never
/// unloaded, since its kernels stay registered with the driver.
class SharedLibrary {
 public:
  /// Takes the first of these that loads. Throws an Error that names the first, if none does.
  explicit SharedLibrary(const std::vector<std::string>& files);

  /// One of the CUDA toolkit's, such as "cublas". It tries the version of this build first, and then any
  /// other.
  static SharedLibrary of_toolkit(const std::string& name);

  /// Throws Error if there is none of that name.
  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }

 private:
  void* address_of(const char* name) const;

  std::string file_;
  void* handle_ = nullptr;
};

}  // namespace halocline::cuda
