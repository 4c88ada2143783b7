# A decaying mode between walls of all three kinds, each of which is given the exact solution's own data.
# Double the cells, as with --set grid.cells=[64,64], and the reported error falls fourfold.
grid:
  cells: [32, 32]
physics:
  diffusivity: 1
boundaries:
  x_min: {value: &mode exp(-5*t)*sin(x + 0.3)*cos(2*y + 0.2)}
  x_max: {flux: exp(-5*t)*cos(x + 0.3)*cos(2*y + 0.2)} # k du/dx
  y_min: {value: *mode}
  y_max: # The ambient value is u + k du/dy / transfer.
    transfer: 2
    ambient: exp(-5*t)*sin(x + 0.3)*(cos(2*y + 0.2) - sin(2*y + 0.2))
initial: *mode
exact: *mode
time:
  end: 0.05
