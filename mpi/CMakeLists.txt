add_library(halocline_mpi STATIC
  bare_exchange.cpp
  communicator.cpp
  entry_point.cpp
  halo_exchange.cpp
  placement.cpp
  session.cpp)
target_link_libraries(halocline_mpi PUBLIC halocline_kernels MPI::MPI_CXX PRIVATE nlohmann_json::nlohmann_json)
