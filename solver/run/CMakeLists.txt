add_library(halocline_run STATIC
  check.cpp
  damage.cpp
  descriptions.cpp
  file_writer.cpp
  folder_claim.cpp
  folder_survey.cpp
  halo_advice.cpp
  halo_review.cpp
  history_recovery.cpp
  layout.cpp
  model_fields.cpp
  pacer.cpp
  plan.cpp
  problem.cpp
  recorder.cpp
  replay.cpp
  resume.cpp
  run.cpp
  same_problem.cpp
  signals.cpp
  simulation.cpp
  spare_memory.cpp
  starting_point.cpp
  time_marcher.cpp)
target_link_libraries(halocline_run PUBLIC halocline_fields halocline_io)
