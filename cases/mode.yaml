# A Fourier mode decays on a periodic rectangle. The run reports its error against the exact solution.
constants:
  k: 2*pi
  D: 0.01
grid:
  cells: [1024, 512] # x, y
  size: [2.0, 1.0]
physics:
  diffusivity: D
initial: sin(k*x) * cos(k*y)
exact: sin(k*x) * cos(k*y) * exp(-2*D*k^2*t)
time:
  end: 0.5 # The step is chosen for stability; give dt to set it.
output:
  every: 0.1 # Six snapshots, in out/mode.
