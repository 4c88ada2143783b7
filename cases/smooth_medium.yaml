# In a smoothly varying medium, this source keeps u = sin(x) sin(y) steady.
# Double the cells, as with --set grid.cells=[64,64], and the reported error falls fourfold.
grid:
  cells: [32, 32]
  size: [2*pi, 2*pi]
physics:
  conductivity: 2 + sin(x)
  heat_capacity: 2 + cos(y)
  source: sin(y) * (2*(2 + sin(x))*sin(x) - cos(x)^2) # -div(k grad u)
initial: &steady sin(x)*sin(y)
exact: *steady
time:
  end: 1
