# The programs find their data in ../share/halocline, so the build tree is laid out like an installation.
set(data_folder share/halocline)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${data_folder}")
foreach(folder cases jobscripts plot)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${PROJECT_BINARY_DIR}/${data_folder}/${folder}" SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION ${data_folder} USE_SOURCE_PERMISSIONS
    PATTERN __pycache__ EXCLUDE PATTERN halocline-plot EXCLUDE)
endforeach()
configure_file(plot/halocline-plot "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/halocline-plot" COPYONLY)

install(TARGETS halocline DESTINATION bin)
install(PROGRAMS plot/halocline-plot DESTINATION bin)
