# Flow over a backward-facing step at Re 800. The upper half of the inlet has a parabola with a mean speed of 1.
# Gartling (1990) finds that it reattaches to the lower wall at x = 6.10. With --set constants.n=96, this is within 2%.
constants: {n: 32}
grid:
  cells: [8*n, n]
  edges:
    x: 30*(0.45*s + 0.55*s^3)
    y: s - 0.5
flow:
  viscosity: 1/800
  boundaries:
    x_min:
      - {where: y > 0, velocity: [24*y*(0.5 - y), 0]}
      - no_slip
    x_max: {pressure: 0}
    y: no_slip
time:
  end: 500
output:
  history_every: 10
  probes:
    reattachment: [6.1, -0.49]
