target_sources(halocline_io PRIVATE
  case_reader.cpp
  case_request.cpp
  definitions.cpp
  entry.cpp
  field_reader.cpp
  physics_reader.cpp
  setting.cpp
  settings_reader.cpp
  table_reader.cpp
  yaml_reader.cpp
  yaml_text.cpp)
