add_library(halocline_physics STATIC
  medium.cpp
  medium_statistics.cpp
  wall_patch.cpp)
target_link_libraries(halocline_physics PUBLIC halocline_io)
