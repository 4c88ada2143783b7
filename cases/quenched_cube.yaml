# A 10 cm steel cube at 850 degrees is dropped into oil at 60. By symmetry one eighth of it is enough, with
# the cube's centre at the origin.
grid:
  cells: [48, 48, 48] # A third entry makes a case three-dimensional.
  size: [0.05, 0.05, 0.05]
physics:
  conductivity: 30
  heat_capacity: 7850 * 650
boundaries:
  x_min: &mirror {flux: 0}
  y_min: *mirror
  z_min: *mirror
  x_max: &oil {transfer: 1500, ambient: 60}
  y_max: *oil
  z_max: *oil
initial: 850
time:
  end: 120
output:
  every: 20
  history_every: 2
  probes:
    centre: [0, 0, 0]
    face: [0.05, 0, 0]
    corner: [0.05, 0.05, 0.05]
