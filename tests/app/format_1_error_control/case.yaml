# The case as Halocline ran it.
grid:
  cells: [6, 4]
physics:
  diffusivity: 0.1
boundaries:
  x_min:
    value: 2 + t
  x_max:
    transfer: 3
    ambient: 0
initial: random(1)
time:
  end: 1
  scheme: rkl2
  tolerance: 1e-2
checkpoint:
  every_steps: 4
  keep: 9
