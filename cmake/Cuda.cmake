# Enables CUDA as HALOCLINE_CUDA asks, and sets HALOCLINE_HAS_CUDA.
set(HALOCLINE_HAS_CUDA OFF)
if(NOT HALOCLINE_CUDA)
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  find_program(nvcc_on_path nvcc NO_CACHE)
  foreach(nvcc IN ITEMS "$ENV{CUDACXX}" "${nvcc_on_path}" "$ENV{CUDA_HOME}/bin/nvcc" /usr/local/cuda/bin/nvcc)
    execute_process(COMMAND "${nvcc}" --version OUTPUT_VARIABLE banner ERROR_QUIET)
    if(banner MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 12)
      set(CMAKE_CUDA_COMPILER "${nvcc}" CACHE FILEPATH "The CUDA compiler" FORCE)
      break()
    endif()
  endforeach()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  set(missing "no nvcc of CUDA 12 or later, which C++20 device code needs, was found")
  if(NOT HALOCLINE_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "The GPU back end is wanted, but ${missing}. Put one on the PATH, or get it from "
      "conda-forge, which needs no root, and build again:\n"
      "  micromamba create -p ~/cuda -c conda-forge cuda-version=12 cuda-nvcc cuda-nvtx-dev\n"
      "  export CUDACXX=~/cuda/bin/nvcc\n"
      "To build for the CPU alone, set HALOCLINE_CUDA=OFF.")
  endif()
  message(STATUS "Building without the CUDA back end: ${missing}")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # Code for sm_80 also runs on the other 8.x cards. Later cards compile the sm_90 PTX as they start.
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "The cards to build for")
endif()
# Left to itself, nvcc compiles host code with the gcc on the path, which may be older than the C++ compiler.
if(NOT CMAKE_CUDA_HOST_COMPILER AND CMAKE_CXX_COMPILER_ID MATCHES "^(GNU|Clang)$"
    AND "$ENV{CUDAHOSTCXX}$ENV{NVCC_CCBIN}" STREQUAL ""
    AND NOT "$ENV{NVCC_PREPEND_FLAGS} $ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}" MATCHES "-ccbin|--compiler-bindir")
  set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
endif()
enable_language(CUDA)
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  # These versions do not know that nvcc has C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
find_package(CUDAToolkit REQUIRED)
set(HALOCLINE_HAS_CUDA ON)
