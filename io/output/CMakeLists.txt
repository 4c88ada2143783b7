target_sources(halocline_io PRIVATE
  folder_lock.cpp
  history_file.cpp
  history_spare.cpp
  history_text.cpp
  row_comparison.cpp
  run_folder.cpp
  run_record.cpp
  series_file.cpp
  snapshot_header.cpp
  snapshot_layout.cpp
  snapshot_set.cpp
  snapshot_writer.cpp
  summary_file.cpp)
