add_library(halocline_fields STATIC
  error_norms.cpp
  field_pool.cpp
  ghosts_on_host.cpp
  region_meter.cpp
  subdomain.cpp)
target_link_libraries(halocline_fields PUBLIC halocline_mpi)
