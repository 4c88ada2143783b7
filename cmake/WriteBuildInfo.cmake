# Run at every build, so that the commit is current. The output changes only when its content does.
execute_process(COMMAND git describe --always --dirty --abbrev=12
  WORKING_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}"
  OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT COMMIT MATCHES "^[A-Za-z0-9._-]+$")
  set(COMMIT unknown)
endif()
configure_file("${CMAKE_CURRENT_LIST_DIR}/build_info.cpp.in" "${OUTPUT}" @ONLY)
