add_subdirectory(fields)
add_subdirectory(elliptic)
add_subdirectory(run)
add_subdirectory(transport)
add_subdirectory(equations)
add_subdirectory(flow)

add_library(halocline_solver STATIC models.cpp)
target_link_libraries(halocline_solver PUBLIC halocline_flow)
