set(build_info "${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp")
set(cuda_version none)
if(HALOCLINE_HAS_CUDA)
  set(cuda_version "${CMAKE_CUDA_COMPILER_VERSION}")
endif()
add_custom_target(halocline_build_info
  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${build_info}" "-DVERSION=${PROJECT_VERSION}" "-DCUDA=${cuda_version}"
    "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
    "-DLIBRARIES=yaml-cpp ${yaml-cpp_VERSION}, fmt ${fmt_VERSION}, CLI11 ${CLI11_VERSION}, nlohmann-json ${nlohmann_json_VERSION}"
    -P "${PROJECT_SOURCE_DIR}/cmake/WriteBuildInfo.cmake"
  BYPRODUCTS "${build_info}" COMMENT "Noting the commit" VERBATIM)

add_library(halocline_core STATIC
  box.cpp
  case.cpp
  decomposition.cpp
  expression.cpp
  expression_lexer.cpp
  expression_parser.cpp
  halo_layout.cpp
  host.cpp
  operations.cpp
  row_evaluator.cpp
  schedule.cpp
  text.cpp
  "${build_info}")
add_dependencies(halocline_core halocline_build_info)
target_link_libraries(halocline_core PUBLIC halocline_options fmt::fmt)
