add_library(halocline_kernels STATIC
  cpu/advance.cpp
  cpu/check_kernels.cpp
  cpu/cpu_backend.cpp
  cpu/host_loops.cpp
  cpu/instruction_set.cpp
  cpu/row_kernel.cpp
  cpu/tile_sweeper.cpp
  pass.cpp
  slab_transfer.cpp)
target_link_libraries(halocline_kernels PUBLIC halocline_core OpenMP::OpenMP_CXX)

if(HALOCLINE_HAS_CUDA)
  set(device_sources
    cuda/box_kernels.cu
    cuda/checks/matmul.cu
    cuda/checks/streaming.cu
    cuda/strips.cu
    cuda/tiles.cu
    cuda/volumes.cu)
  target_sources(halocline_kernels PRIVATE
    cuda/advance.cpp
    cuda/checks/check_kernels.cpp
    cuda/checks/cublas.cpp
    cuda/courier.cpp
    cuda/cuda_backend.cpp
    cuda/gpu.cpp
    cuda/runtime.cpp
    ${device_sources})
  set_source_files_properties(${device_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  # The static runtime looks for the driver only when it is used, so the program starts without one.
  target_link_libraries(halocline_kernels PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  target_compile_definitions(halocline_kernels PRIVATE HALOCLINE_CUDA_LIBRARY_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
else()
  target_sources(halocline_kernels PRIVATE gpu_absent.cpp)
endif()
