add_library(halocline_io STATIC
  case/case_reader.cpp
  case/case_request.cpp
  case/entry.cpp
  case/physics_reader.cpp
  case/setting.cpp
  case/settings_reader.cpp
  case/yaml_reader.cpp
  case/yaml_text.cpp
  console.cpp
  files.cpp
  hdf5.cpp
  input/dataset_reader.cpp
  input/field_sampler.cpp
  output/folder_lock.cpp
  output/history_file.cpp
  output/run_folder.cpp
  output/run_record.cpp
  output/series_file.cpp
  output/snapshot_header.cpp
  output/snapshot_layout.cpp
  output/snapshot_writer.cpp
  output/summary_file.cpp
  process.cpp
  progress_meter.cpp
  table.cpp)
target_link_libraries(halocline_io
  PUBLIC halocline_mpi hdf5::hdf5
  PRIVATE hdf5::hdf5_hl Iconv::Iconv yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json)
