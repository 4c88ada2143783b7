cmake_minimum_required(VERSION 3.22)
project(Halocline VERSION 0.1.0 DESCRIPTION "A multi-GPU MPI stencil solver" LANGUAGES C CXX)

set(HALOCLINE_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO (if nvcc is found), ON or OFF")
option(HALOCLINE_TESTS "Build the tests" ON)
option(HALOCLINE_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

include(cmake/Cuda.cmake)
include(cmake/Dependencies.cmake)
include(cmake/CompileOptions.cmake)

# Each layer uses only those before it.
add_subdirectory(core)
add_subdirectory(kernels)
add_subdirectory(mpi)
add_subdirectory(io)
add_subdirectory(problem)
add_subdirectory(solver)
add_subdirectory(verification)
add_subdirectory(study)
add_subdirectory(app)

add_subdirectory(benchmarks)
include(cmake/Install.cmake)

if(HALOCLINE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
