add_library(halocline_kernels STATIC
  cpu/checks/check_kernels.cpp
  cpu/cpu_backend.cpp
  cpu/elliptic/elliptic_kernels.cpp
  cpu/fields/host_loops.cpp
  cpu/flow/flow_kernels.cpp
  cpu/formula/formula_kernels.cpp
  cpu/formula/row_machine.cpp
  cpu/instruction_set.cpp
  cpu/memory.cpp
  cpu/output/output_kernels.cpp
  cpu/transport/row_kernel.cpp
  cpu/transport/strided_view.cpp
  cpu/transport/tile_sweeper.cpp
  cpu/transport/transport_kernels.cpp
  fields/cell_reader.cpp
  fields/slab_transfer.cpp
  formula/derivative.cpp
  formula/fusion.cpp
  formula/piecewise.cpp
  formula/program.cpp
  formula/source_text.cpp
  formula/value.cpp
  transport/pass.cpp)
# It is slow to compile, and so takes a core of its own.
set_source_files_properties(cpu/flow/flow_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# With errno, a loop of square roots would not vectorise.
set_source_files_properties(cpu/formula/row_machine.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "$<$<NOT:$<CXX_COMPILER_ID:NVHPC>>:-fno-math-errno>")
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
    cuda/formula/interpreter.cu
    cuda/output/output_kernels.cu
    cuda/transport/bricks.cu
    cuda/transport/layer_starts.cu
    cuda/transport/pairs.cu
    cuda/transport/strips.cu
    cuda/transport/surfaces.cu
    cuda/transport/tiles.cu
    cuda/transport/volumes.cu)
  set(embedded_headers
    core/exact_math.hpp
    core/host_device.hpp
    core/index.hpp
    core/split_mix.hpp
    kernels/cuda/async_copies.cuh
    kernels/cuda/chunk.cuh
    kernels/cuda/formula/cell_formula.cuh
    kernels/cuda/formula/cell_tiles.hpp
    kernels/cuda/formula/strip_formula.cuh
    kernels/cuda/threads.cuh
    kernels/formula/array_layout.hpp
    kernels/formula/instruction.hpp
    kernels/formula/math/error_function.hpp
    kernels/formula/math/exponential.hpp
    kernels/formula/math/pair.hpp
    kernels/formula/math/trigonometric.hpp
    kernels/formula/memory_cell.hpp
    kernels/formula/operations.hpp
    kernels/formula/root_search.hpp
    kernels/formula/strip_shape.hpp)
  set(embedded_source "${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.cpp")
  list(TRANSFORM embedded_headers PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE embedded_paths)
  add_custom_command(OUTPUT "${embedded_source}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${embedded_source}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DHEADERS=${embedded_headers}"
      -P "${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake"
    DEPENDS ${embedded_paths} "${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake" VERBATIM)
  target_sources(halocline_kernels PRIVATE
    "${embedded_source}"
    cuda/async_copier.cpp
    cuda/checks/check_kernels.cpp
    cuda/checks/cublas.cpp
    cuda/cuda_backend.cpp
    cuda/elliptic/elliptic_kernels.cpp
    cuda/formula/compiler.cpp
    cuda/formula/formula_kernels.cpp
    cuda/formula/kernel_cache.cpp
    cuda/formula/kernel_source.cpp
    cuda/formula/loaded_kernel.cpp
    cuda/gpu.cpp
    cuda/runtime.cpp
    cuda/shared_library.cpp
    cuda/transport/rim_joining.cpp
    cuda/transport/transport_kernels.cpp
    ${device_sources})
  set_source_files_properties(${device_sources} "${embedded_source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  # The static runtime looks for the driver only when it is used, so the program starts without one.
  target_link_libraries(halocline_kernels PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  target_compile_definitions(halocline_kernels
    PUBLIC HALOCLINE_HAS_CUDA
    PRIVATE HALOCLINE_CUDA_LIBRARY_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
else()
  target_sources(halocline_kernels PRIVATE gpu_absent.cpp)
endif()
