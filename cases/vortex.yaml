# A square of dye is wound into a spiral by a vortex, with no diffusion at all. A stream function gives a flow
# without divergence, so the dye keeps its amount and stays between 0 and 1.
grid:
  cells: [512, 512]
physics:
  diffusivity: 0
  stream_function: sin(pi*x)^2 * sin(pi*y)^2 / pi
initial: abs(x - 0.5) < 0.15 and abs(y - 0.75) < 0.15
time:
  end: 3
output:
  every: 0.25
