add_library(halocline_kernels STATIC
  cpu/checks/check_kernels.cpp
  cpu/cpu_backend.cpp
  cpu/elliptic/elliptic_kernels.cpp
  cpu/fields/host_loops.cpp
  cpu/flow/flow_kernels.cpp
  cpu/instruction_set.cpp
  cpu/memory.cpp
  cpu/transport/row_kernel.cpp
  cpu/transport/strided_view.cpp
  cpu/transport/tile_sweeper.cpp
  cpu/transport/transport_kernels.cpp
  fields/cell_reader.cpp
  fields/slab_transfer.cpp
  transport/pass.cpp)
# It is slow to compile, and so takes a core of its own.
set_source_files_properties(cpu/flow/flow_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(halocline_kernels PUBLIC halocline_core OpenMP::OpenMP_CXX)

if(HALOCLINE_HAS_CUDA)
  set(device_sources
    cuda/checks/matmul.cu
    cuda/checks/streaming.cu
    cuda/elliptic/operations.cu
    cuda/elliptic/smoothing.cu
    cuda/fields/box_copies.cu
    cuda/fields/field_kernels.cu
    cuda/flow/flow_kernels.cu
    cuda/flow/fused_stage.cu
    cuda/transport/bricks.cu
    cuda/transport/layer_starts.cu
    cuda/transport/pairs.cu
    cuda/transport/strips.cu
    cuda/transport/surfaces.cu
    cuda/transport/tiles.cu
    cuda/transport/volumes.cu)
  target_sources(halocline_kernels PRIVATE
    cuda/async_copier.cpp
    cuda/checks/check_kernels.cpp
    cuda/checks/cublas.cpp
    cuda/cuda_backend.cpp
    cuda/elliptic/elliptic_kernels.cpp
    cuda/gpu.cpp
    cuda/runtime.cpp
    cuda/transport/rim_joining.cpp
    cuda/transport/transport_kernels.cpp
    ${device_sources})
  set_source_files_properties(${device_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  # The static runtime looks for the driver only when it is used, so the program starts without one.
  target_link_libraries(halocline_kernels PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  target_compile_definitions(halocline_kernels
    PUBLIC HALOCLINE_HAS_CUDA
    PRIVATE HALOCLINE_CUDA_LIBRARY_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
else()
  target_sources(halocline_kernels PRIVATE gpu_absent.cpp)
endif()
