# Rayleigh-Benard convection: a layer of water, 5 mm deep, that is heated from below. Its Rayleigh number is about
# 2e4 for each 10 K, and rolls set in above 1708. The Nusselt number is balance.y_min / (8 * 0.6 * rise).
#
# For a higher Rayleigh number, raise rise or depth, and n as its cube root. For 3D, add a periodic third axis to
# cells, size and gravity.
constants: {n: 48, depth: 0.005, rise: 10}
grid:
  cells: [6*n, n]
  size: [8*depth, depth]
flow:
  viscosity: 1e-6
  density: 1000
  buoyancy: {gravity: [0, -9.81], expansion: 2.3e-4, reference: 295}
  boundaries: {y: no_slip}
physics:
  conductivity: 0.6
  heat_capacity: 4.18e6
initial: 295 + rise*(0.5 - y/depth + 0.01*(random(1) - 0.5))
boundaries:
  y_min: {value: 295 + rise/2}
  y_max: {value: 295 - rise/2}
time:
  end: 100
output:
  every: 10
  history_every: 1
