add_library(halocline_kernels STATIC
  cpu/advance.cpp
  cpu/cpu_backend.cpp
  cpu/host_loops.cpp
  slab_transfer.cpp)
target_link_libraries(halocline_kernels PUBLIC halocline_core OpenMP::OpenMP_CXX)

if(HALOCLINE_HAS_CUDA)
  target_sources(halocline_kernels PRIVATE
    cuda/advance.cu
    cuda/box_kernels.cu
    cuda/courier.cpp
    cuda/cuda_backend.cpp
    cuda/gpu.cpp
    cuda/runtime.cpp)
  # The static runtime looks for the driver only when it is used, so the program starts without one.
  target_link_libraries(halocline_kernels PRIVATE CUDA::cudart_static)
else()
  target_sources(halocline_kernels PRIVATE gpu_absent.cpp)
endif()
