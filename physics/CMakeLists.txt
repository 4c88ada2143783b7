add_library(halocline_physics STATIC
  feature_probe.cpp
  feature_search.cpp
  medium.cpp
  medium_statistics.cpp
  walls/piece_finder.cpp
  walls/step_integrator.cpp
  walls/step_mean.cpp
  walls/wall_patch.cpp
  walls/wall_sampler.cpp
  walls/wall_survey.cpp
  walls/wall_use.cpp)
target_link_libraries(halocline_physics PUBLIC halocline_io)
