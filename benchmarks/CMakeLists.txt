# The yardsticks stand alone, and are built on request with the flags that suit them best.
add_executable(plain_loop EXCLUDE_FROM_ALL plain_loop.cpp)
target_compile_options(plain_loop PRIVATE -march=native -ffp-contract=fast)
target_link_libraries(plain_loop PRIVATE OpenMP::OpenMP_CXX)
add_custom_target(yardsticks DEPENDS plain_loop)

if(HALOCLINE_HAS_CUDA)
  add_executable(stencil_baselines EXCLUDE_FROM_ALL stencil_baselines.cu)
  add_dependencies(yardsticks stencil_baselines)
endif()
