add_library(halocline_problem STATIC
  equation.cpp
  field_sampler.cpp
  medium.cpp
  medium_survey.cpp
  wall_patch.cpp)
target_link_libraries(halocline_problem PUBLIC halocline_io)
