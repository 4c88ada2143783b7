# The permeability of a packing: a cell of a body-centred cubic lattice of grains that are 1 mm apart and overlap a
# little. The permeability is viscosity * flow.mean_vx / force, in square metres.
#
# Raise n for finer cells; the number of steps hardly grows. For a scan with one label for each cell, give the grid
# its cells and size, and:
#   --set 'materials.grains.where={file: scan.tif, label: 1}'
# A scan is not periodic, so give it slip walls at its sides and two open ends.
constants: {n: 48, a: 1e-3, radius: 0.45*a}
grid:
  cells: [n, n, n]
  size: [a, a, a]
flow:
  viscosity: 1e-6
  density: 1000
  force: [1e-3, 0, 0] # A pressure gradient of 1 Pa/m, over the density.
materials:
  grains:
    where: >-
      min((x - a/2)^2 + (y - a/2)^2 + (z - a/2)^2,
          min(x, a - x)^2 + min(y, a - y)^2 + min(z, a - z)^2) < radius^2
time:
  scheme: implicit
  end: 100
  until_steady: 1e-4
