add_library(halocline_elliptic STATIC
  aggregation.cpp
  cell_merging.cpp
  cell_table.cpp
  direct_solve.cpp
  distinct_cells.cpp
  eigenvectors.cpp
  elliptic_solver.cpp
  graph.cpp
  graph_level.cpp
  grid_level.cpp
  level_shape.cpp
  obstructed_cycle.cpp
  rough_solver.cpp
  separable_level.cpp
  separable_multigrid.cpp
  stopping_rule.cpp
  tabled_multigrid.cpp)
target_link_libraries(halocline_elliptic PUBLIC halocline_fields)
