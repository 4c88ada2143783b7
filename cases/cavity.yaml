# The lid-driven cavity at Re 1000. Botella and Peyret (1998) give the extremes on its centre lines, where the probes
# are: vx = -0.38857, vy = 0.37694 and vy = -0.52708. With --set constants.n=256, all are within 0.3%.
constants: {n: 64}
grid:
  cells: [n, n]
  edges:                          # Finer at the walls.
    x: s - 0.4*sin(2*pi*s)/(2*pi)
    y: s - 0.4*sin(2*pi*s)/(2*pi)
flow:
  viscosity: 1/1000
  boundaries:
    default: no_slip
    y_max: {velocity: [1, 0]}
time:
  end: 400
  until_steady: 1e-3
output:
  history_every: 2
  probes:
    bottom: [0.5, 0.1717]
    left: [0.1578, 0.5]
    right: [0.9092, 0.5]
