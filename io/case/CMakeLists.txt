target_sources(halocline_io PRIVATE
  case_reader.cpp
  case_request.cpp
  definitions.cpp
  edges_reader.cpp
  entry.cpp
  field_reader.cpp
  grid_reader.cpp
  materials_reader.cpp
  physics_reader.cpp
  properties_reader.cpp
  setting.cpp
  settings_reader.cpp
  table_reader.cpp
  wall_map_reader.cpp
  wall_reader.cpp
  yaml_reader.cpp
  yaml_text.cpp)
