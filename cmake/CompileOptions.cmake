add_library(halocline_options INTERFACE)
target_include_directories(halocline_options INTERFACE "${PROJECT_SOURCE_DIR}")

target_compile_options(halocline_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${HALOCLINE_ARITHMETIC_FLAGS}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-Xcompiler=-ffp-contract=off>")
target_link_options(halocline_options INTERFACE "$<$<LINK_LANGUAGE:CXX>:${HALOCLINE_ARITHMETIC_FLAGS}>")

# nvc++ does not know these options.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "NVHPC")
  # Nothing reads the floating-point flags. Saying so changes no value, and lets loops with choices vectorise.
  target_compile_options(halocline_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math>")
  target_compile_options(halocline_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wfloat-conversion;-Wnon-virtual-dtor>")
endif()
target_compile_options(halocline_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--threads=0;-Xcompiler=-Wall,-Wextra>")

if(HALOCLINE_WARNINGS_AS_ERRORS)
  target_compile_options(halocline_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

if(HALOCLINE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(halocline_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${sanitizers};-D_GLIBCXX_ASSERTIONS>")
  target_link_options(halocline_options INTERFACE ${sanitizers})
endif()
if(HALOCLINE_FUZZ)
  target_compile_options(halocline_options INTERFACE -fsanitize=fuzzer-no-link)
endif()
