add_library(halocline_mpi STATIC
  bare_exchange.cpp
  communicator.cpp
  cuda_support.cpp
  entry_point.cpp
  halo/box_exchanges.cpp
  halo/channels.cpp
  halo/exchange.cpp
  halo/peer_memory.cpp
  halo/route_choice.cpp
  halo/shared_window.cpp
  halo/signature.cpp
  halo/transfer.cpp
  launch.cpp
  parallel_file.cpp
  placement.cpp
  placement_warnings.cpp
  route_variants.cpp
  send_and_receive.cpp
  session.cpp)
target_link_libraries(halocline_mpi PUBLIC halocline_kernels MPI::MPI_CXX PRIVATE nlohmann_json::nlohmann_json)

# Open MPI declares this function in mpi-ext.h, and MPICH 4 in mpi.h, with no macro to announce it.
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
check_cxx_source_compiles([[
  #include <mpi.h>
  #if __has_include(<mpi-ext.h>)
  #include <mpi-ext.h>
  #endif
  int main() { return MPIX_Query_cuda_support(); }]] HALOCLINE_MPI_HAS_CUDA_QUERY)
if(HALOCLINE_MPI_HAS_CUDA_QUERY)
  target_compile_definitions(halocline_mpi PRIVATE HALOCLINE_MPI_HAS_CUDA_QUERY)
endif()
