# On a Cray, only the wrappers cc and CC link MPI's GPU transport library. CMake would pass over CC for c++,
# so they are chosen here, before `project`, unless the user has chosen a compiler.
if(DEFINED ENV{CRAYPE_VERSION} AND NOT CMAKE_CXX_COMPILER AND "$ENV{CXX}" STREQUAL "")
  find_program(cray_cxx_wrapper CC NO_CACHE)
  if(cray_cxx_wrapper)
    get_filename_component(cray_wrappers "${cray_cxx_wrapper}" DIRECTORY)
    set(ENV{CXX} "${cray_cxx_wrapper}")
    if("$ENV{CC}" STREQUAL "")
      set(ENV{CC} "${cray_wrappers}/cc")
    endif()
  endif()
endif()
