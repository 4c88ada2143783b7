add_executable(halocline
  bench.cpp
  command_line.cpp
  devices.cpp
  main.cpp
  run.cpp
  scale.cpp
  verify.cpp)
target_link_libraries(halocline PRIVATE halocline_study halocline_verification CLI11::CLI11 nlohmann_json::nlohmann_json)
