add_library(halocline_study STATIC
  calibrate.cpp
  local_runs.cpp
  point_case.cpp
  report.cpp
  report_files.cpp
  results.cpp
  scaling_model.cpp
  slurm_jobs.cpp
  slurm_resources.cpp
  study.cpp)
target_link_libraries(halocline_study PUBLIC halocline_solver PRIVATE nlohmann_json::nlohmann_json)
