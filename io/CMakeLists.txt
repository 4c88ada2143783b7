add_library(halocline_io STATIC
  case_reader.cpp
  console.cpp
  dataset_reader.cpp
  entry.cpp
  files.cpp
  folder_lock.cpp
  hdf5.cpp
  history_file.cpp
  physics_reader.cpp
  process.cpp
  progress.cpp
  run_folder.cpp
  series_file.cpp
  setting.cpp
  snapshot_header.cpp
  snapshot_writer.cpp
  summary_file.cpp
  table.cpp
  yaml_reader.cpp
  yaml_text.cpp)
target_link_libraries(halocline_io
  PUBLIC halocline_mpi hdf5::hdf5
  PRIVATE hdf5::hdf5_hl Iconv::Iconv yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json)
