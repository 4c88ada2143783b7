add_library(halocline_physics STATIC
  cell_measures.cpp
  feature_probe.cpp
  feature_search.cpp
  initial_field.cpp
  materials/condition_shape.cpp
  materials/corner_joints.cpp
  materials/crossing_locator.cpp
  materials/crossings.cpp
  materials/label_shape.cpp
  materials/material_shapes.cpp
  materials/materials.cpp
  materials/surface_shape.cpp
  medium.cpp
  medium_piece.cpp
  medium_statistics.cpp
  piece_analysis.cpp
  probe_stencil.cpp
  walls/boundary_patch.cpp
  walls/piece_finder.cpp
  walls/step_integrator.cpp
  walls/step_mean.cpp
  walls/surface_patch.cpp
  walls/wall_patch.cpp
  walls/wall_sampler.cpp
  walls/wall_survey.cpp
  walls/wall_use.cpp)
target_link_libraries(halocline_physics PUBLIC halocline_io PRIVATE halocline_shapes)
