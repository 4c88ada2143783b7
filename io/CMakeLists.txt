add_library(halocline_io STATIC
  console.cpp
  files.cpp
  hdf5.cpp
  process.cpp
  progress_meter.cpp
  table.cpp
  text_encoding.cpp)
target_link_libraries(halocline_io
  PUBLIC halocline_mpi hdf5::hdf5
  PRIVATE hdf5::hdf5_hl Iconv::Iconv TIFF::TIFF ZLIB::ZLIB yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json)

add_subdirectory(case)
add_subdirectory(csv)
add_subdirectory(input)
add_subdirectory(output)
