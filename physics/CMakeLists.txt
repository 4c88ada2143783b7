add_library(halocline_physics STATIC
  medium.cpp
  medium_statistics.cpp
  walls/piece_finder.cpp
  walls/step_integrator.cpp
  walls/step_mean.cpp
  walls/wall_patch.cpp
  walls/wall_sampler.cpp
  walls/wall_survey.cpp)
target_link_libraries(halocline_physics PUBLIC halocline_io)
