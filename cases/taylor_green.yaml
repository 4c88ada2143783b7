# The Taylor-Green vortex at Re 1600. A smooth flow in a periodic cube breaks down into turbulence, and its
# dissipation peaks at 0.01285 near t = 9 (Dairay and others, 2017). To resolve that, use --set constants.n=512 on a GPU.
constants: {n: 64}
grid:
  cells: [n, n, n]
  size: [2*pi, 2*pi, 2*pi]
flow:
  viscosity: 1/1600
  initial: [sin(x)*cos(y)*cos(z), -cos(x)*sin(y)*cos(z), 0]
time:
  end: 10
output:
  every: 2
  history_every: 0.1
