add_library(halocline_options INTERFACE)
target_include_directories(halocline_options INTERFACE "${PROJECT_SOURCE_DIR}")

# The same bits on every back end: a multiplication and an addition fuse only where the code says fma.
target_compile_options(halocline_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-Xcompiler=-ffp-contract=off>")

# Nothing reads the floating-point flags. Saying so changes no value, and lets loops with choices vectorise.
target_compile_options(halocline_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math>")

target_compile_options(halocline_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wfloat-conversion;-Wnon-virtual-dtor>"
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
