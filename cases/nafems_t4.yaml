# NAFEMS benchmark T4: a plate that is hot along the bottom and cooled by air on the right and the top.
# The steady reference is 18.254 degrees at (0.6, 0.2), on the right wall.
# This marches there. With --set time.scheme=steady, it solves for that state alone.
grid:
  cells: [240, 400]
  size: [0.6, 1]
physics:
  conductivity: 52
  heat_capacity: 3.5e6 # This sets only how soon the steady state comes.
boundaries:
  x_min: {flux: 0} # Insulated.
  x_max: {transfer: 750, ambient: 0}
  y_min: {value: 100}
  y_max: {transfer: 750, ambient: 0}
initial: 0
time:
  scheme: rkl2
  tolerance: 1e-2 # The way there does not matter.
  until_steady: 1e-5
  end: 1e7 # An upper bound.
output:
  probes: {reference_point: [0.6, 0.2]}
