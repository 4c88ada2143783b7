add_library(halocline_transport STATIC
  balance.cpp
  benchmark.cpp
  case_analysis.cpp
  coefficients.cpp
  equation.cpp
  grid_warnings.cpp
  material_report.cpp
  material_summaries.cpp
  probes.cpp
  round_shape.cpp
  rounding_warning.cpp
  same_physics.cpp
  schemes/adaptive_rkl2.cpp
  schemes/rkl2.cpp
  schemes/short_steps.cpp
  schemes/time_scheme.cpp
  schemes/wall_error.cpp
  steady_state.cpp
  stepper.cpp
  stepper_tuning.cpp
  surfaces.cpp
  transport_model.cpp
  transport_plan.cpp
  transport_problem.cpp
  transport_trial.cpp
  wall_tables.cpp
  walls.cpp
  warnings.cpp)
find_package(Threads REQUIRED)
target_link_libraries(halocline_transport PUBLIC halocline_elliptic halocline_run halocline_physics PRIVATE Threads::Threads)
