# Vortices behind a cylinder in a channel, at Re 100: case 2D-2 of Schaefer and Turek (1996). The coefficients of
# drag and lift are 20 force.cylinder.x and 20 force.cylinder.y. They peak at 3.227 and 0.9866, and the lift has
# 3.018 periods in a unit of time.
#
# With --set constants.n=80 all are within 1%, in about 60 times as long. speed=0.2 gives the steady case 2D-1.
constants:
  n: 20 # Cells across the cylinder: a multiple of 10.
  speed: 1 # The mean at the inlet.
grid:
  cells: [10*n, 3.6*n]
  edges: # Square cells around the cylinder, and longer ones away from it.
    x:
      - {to: 0.13, cells: n, growth: 0.6^(1/n)}
      - {to: 0.33, cells: 2*n}
      - {to: 2.2, cells: 7*n, growth: 5.5^(1/(7*n))}
    y:
      - {to: 0.12, cells: n, growth: 0.7^(1/n)}
      - {to: 0.28, cells: 1.6*n}
      - {to: 0.41, cells: n, growth: 1.65^(1/n)}
flow:
  viscosity: 1e-3
  boundaries:
    x_min: {velocity: [6*speed*y*(0.41 - y)/0.41^2, 0]}
    x_max: {pressure: 0}
    y: no_slip
materials:
  cylinder: {where: "hypot(x - 0.2, y - 0.2) < 0.05", centre: [0.2, 0.2]}
time:
  end: 8
output:
  every: 1
  history_every: 0.01
  probes:
    front: [0.15, 0.2]
    back: [0.25, 0.2]
