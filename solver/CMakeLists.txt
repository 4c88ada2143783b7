add_library(halocline_solver STATIC
  balance.cpp
  benchmark.cpp
  block.cpp
  block_shape.cpp
  distributed_field.cpp
  folder_claim.cpp
  integrator.cpp
  pacer.cpp
  plan.cpp
  preflight.cpp
  probes.cpp
  recorder.cpp
  same_problem.cpp
  signals.cpp
  simulation.cpp
  starting_point.cpp
  steady_state.cpp
  stepper.cpp
  trial_block.cpp
  wall_tables.cpp)
target_link_libraries(halocline_solver PUBLIC halocline_problem)
