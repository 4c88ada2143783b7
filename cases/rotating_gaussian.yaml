# A Gaussian blob diffuses while it is carried a quarter turn anticlockwise, from (0.25, 0) to (0, 0.25).
constants:
  D: 1e-3
  width: 0.05
grid:
  cells: [256, 256]
  size: [1.2, 1.2]
  origin: [-0.6, -0.6]
physics:
  diffusivity: D
  velocity: [-4*y, 4*x]
initial: &blob >- # At t = 0, the exact solution is the initial field.
  width^2 / (width^2 + 2*D*t)
  * exp(-((x - 0.25*cos(4*t))^2 + (y - 0.25*sin(4*t))^2) / (2*width^2 + 4*D*t))
exact: *blob
time:
  end: pi/8
output:
  every: pi/64
