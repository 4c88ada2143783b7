# A spill enters a river through an outfall near one bank, and drifts downstream as it spreads.
# The gauge's record in plume_gauge.csv is made up. Lengths are in m, times in s, and u is in mg/l.
tables:
  gauge: {file: plume_gauge.csv, columns: [minute, concentration]}
  speed: [[0, 0.1], [4, 0.4], [12, 0.6], [22, 0.5], [30, 0.1]] # Across the river.
grid:
  cells: [200, 30]
  size: [400, 30]
physics:
  diffusivity: 0.05
  velocity: [speed(y), 0]
boundaries:
  x_min:
    - {where: y > 4 and y < 10, total_flux: speed(y) * gauge(t/60)}
    - {total_flux: 0}
  x_max: {flux: 0} # An outlet.
  y_min: {flux: 0}
  y_max: {flux: 0}
initial: 0
time:
  end: 1800
output:
  every: 120
  history_every: 20
  probes:
    near_bank: [300, 7]
    far_bank: [300, 25]
