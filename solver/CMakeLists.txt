add_library(halocline_solver STATIC
  benchmark.cpp
  distributed_field.cpp
  folder_claim.cpp
  initial_field.cpp
  pacer.cpp
  plan.cpp
  preflight.cpp
  recorder.cpp
  same_problem.cpp
  signals.cpp
  simulation.cpp
  starting_point.cpp
  stepper.cpp
  trial_block.cpp)
target_link_libraries(halocline_solver PUBLIC halocline_io)
