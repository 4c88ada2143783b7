# The speed benchmark: a random field with dx != dy, and no snapshots. It needs 4 GiB of memory.
# On a CPU, try --set grid.cells=[8192,8192] --set time.steps=160.
grid:
  cells: [16384, 16384]
  size: [1.0, 1.1]
physics:
  diffusivity: 1
initial: random(1)
time:
  steps: 12000
output:
  snapshots: false
