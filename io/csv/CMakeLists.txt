target_sources(halocline_io PRIVATE
  layout.cpp
  numbers.cpp
  records.cpp
  table_rows.cpp)
