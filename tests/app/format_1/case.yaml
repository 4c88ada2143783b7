# The case as Halocline ran it.
grid:
  cells: [6, 4]
physics:
  diffusivity: 0.1
initial: random(1)
time:
  steps: 5
checkpoint:
  every_steps: 3
