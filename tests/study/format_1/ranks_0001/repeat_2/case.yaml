# The case as Halocline ran it.
grid:
  cells: [37, 22]
  size: [2, 1.5]
  origin: [-1, 10]
physics:
  diffusivity: 0.05
initial: random(3) + x*y
time:
  end: 1
output:
  every: 0.3
  snapshots: false
compute:
  backend: cpu
checkpoint: never
