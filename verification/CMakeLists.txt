add_library(halocline_verification STATIC
  catalogue.cpp
  distance.cpp
  flow_check.cpp
  halo_check.cpp
  images.cpp
  matmul.cpp
  multigrid_check.cpp
  solver_checks.cpp
  streams.cpp
  verdict.cpp
  workbench.cpp)
target_link_libraries(halocline_verification PUBLIC halocline_solver PRIVATE nlohmann_json::nlohmann_json)
