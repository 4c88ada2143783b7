add_executable(halocline
  bench.cpp
  check.cpp
  command_line.cpp
  descriptions.cpp
  devices.cpp
  main.cpp
  run.cpp
  scale.cpp)
target_link_libraries(halocline PRIVATE halocline_study CLI11::CLI11 nlohmann_json::nlohmann_json)
