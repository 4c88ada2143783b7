# The same bits on every back end need IEEE arithmetic, exactly as the code spells it: a multiplication and an
# addition fuse only where it says fma. Sets HALOCLINE_ARITHMETIC_FLAGS, for compiling and for linking.
if(CMAKE_CXX_COMPILER_ID STREQUAL "NVHPC")
  set(HALOCLINE_ARITHMETIC_FLAGS -Kieee -Mnofma -Mnoflushz -Mnodaz)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "IntelLLVM")
  # icpx has fast math by default. Its precise model still fuses, so that is turned off afterwards.
  set(HALOCLINE_ARITHMETIC_FLAGS -fp-model=precise -ffp-contract=off -no-ftz -Wno-overriding-option)
else()
  # The first undoes a -ffast-math from a site's CXXFLAGS or compiler wrapper.
  set(HALOCLINE_ARITHMETIC_FLAGS -fno-fast-math -ffp-contract=off)
endif()

# Other options can still spoil it, as -Ofast does when it links, so a small program tries the result. If that
# cannot run here, as when it is built for the compute nodes' processor, the flags are trusted.
function(require_exact_arithmetic)
  set(CMAKE_TRY_COMPILE_CONFIGURATION "${CMAKE_BUILD_TYPE}")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  separate_arguments(build_type_flags UNIX_COMMAND "${CMAKE_CXX_FLAGS_${build_type}}")
  set(flags ${build_type_flags} ${HALOCLINE_ARITHMETIC_FLAGS})
  try_run(HALOCLINE_PROBE_STATUS HALOCLINE_PROBE_COMPILED
    "${CMAKE_BINARY_DIR}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/arithmetic_probe.cpp"
    COMPILE_DEFINITIONS ${flags} LINK_OPTIONS ${flags}
    COMPILE_OUTPUT_VARIABLE compiler_output RUN_OUTPUT_VARIABLE output)
  if(NOT HALOCLINE_PROBE_COMPILED)
    message(FATAL_ERROR "${CMAKE_CXX_COMPILER} cannot compile with the flags for exact arithmetic:\n${compiler_output}")
  elseif(output MATCHES "inexact: ([^\n]+)")
    message(FATAL_ERROR "With these flags, ${CMAKE_CXX_COMPILER} ${CMAKE_MATCH_1}, so results would differ between "
      "back ends. Take options such as -Ofast out of CXXFLAGS and CMAKE_CXX_FLAGS, or build with GCC or Clang.")
  endif()
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  require_exact_arithmetic()
endif()
