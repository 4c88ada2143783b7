# An aluminium heat sink with four fins, in a duct of air. It gives off 1 W, which balance.x_min and balance.x_max
# add up to in the end. material.sink.max is its temperature, and force.sink.x its drag.
#
# The metal has a thousandth of its true heat capacity of 2.4e6. The steady state is the same, and comes that much sooner.
#
# Raise n for a finer grid, which a higher speed needs too. The time grows as the fourth power of n.
constants:
  n: 2 # Cells in a millimetre across the duct.
  speed: 0.25
grid:
  cells: [20*n, 20*n, 12*n]
  size: [0.04, 0.02, 0.012]
flow:
  viscosity: 1.6e-5
  density: 1.16
  boundaries:
    default: no_slip
    x_min: {velocity: [speed, 0, 0]}
    x_max: {pressure: 0}
physics:
  conductivity: 0.026
  heat_capacity: 1170
materials:
  sink:
    where: >-
      x > 0.008 and x < 0.024 and abs(y - 0.01) < 0.0065
      and (z < 0.002 or (z < 0.01 and mod(y - 0.0035, 0.004) < 0.001))
    conductivity: 200
    heat_capacity: 2.4e3
    power: 1
initial: 300
boundaries:
  x_min: {value: 300}
time:
  scheme: implicit
  end: 10
  until_steady: 1e-2
output:
  history_every: 0.05
