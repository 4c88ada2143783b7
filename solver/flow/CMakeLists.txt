add_library(halocline_flow STATIC
  body_force.cpp
  buoyant_field.cpp
  carried_scalar.cpp
  explicit_steps.cpp
  flow_analysis.cpp
  flow_benchmark.cpp
  flow_bodies.cpp
  flow_equations.cpp
  flow_input_warnings.cpp
  flow_loads.cpp
  flow_meter.cpp
  flow_model.cpp
  flow_plan.cpp
  flow_probes.cpp
  flow_problem.cpp
  flow_solver.cpp
  flow_space.cpp
  flow_steady_test.cpp
  flow_trial.cpp
  flow_walls.cpp
  flow_warnings.cpp
  held_mean.cpp
  implicit_steps.cpp
  pore_time.cpp
  projector.cpp
  step_choice.cpp)
target_link_libraries(halocline_flow PUBLIC halocline_transport)
