add_library(halocline_shapes STATIC
  closed_surface.cpp
  closing.cpp
  cracks.cpp
  edges.cpp
  facet_tree.cpp
  mesh_builder.cpp
  outline.cpp
  piercing.cpp
  shell_roles.cpp
  shells.cpp
  signed_area.cpp
  stl.cpp
  stl_binary.cpp
  stl_text.cpp
  welding.cpp
  word_reader.cpp)
target_link_libraries(halocline_shapes PUBLIC halocline_core)
