# A section through a silicon chip on a copper spreader, whose underside is cooled by water. SI units, and
# degrees Celsius. At the steady state, balance.source and balance.y_min in history.csv cancel.
constants:
  mm: 1e-3
  spreader_top: 3*mm
  chip_half_width: 5*mm
  power: 5000 # W for each metre of depth.
grid:
  cells: [300, 40]
  size: [30*mm, 4*mm]
  origin: [-15*mm, 0]
physics:
  # Copper, then silicon, and beside the chip nothing: a conductivity of 0 makes a cell inert.
  conductivity: if(y < spreader_top, 400, if(abs(x) < chip_half_width, 150, 0))
  heat_capacity: if(y < spreader_top, 3.45e6, 1.63e6)
  source: (y > spreader_top and abs(x) < chip_half_width) * power / (2*chip_half_width * 1*mm)
boundaries:
  x_min: {flux: 0}
  x_max: {flux: 0}
  y_min: {transfer: 5000, ambient: 25}
  y_max: {flux: 0}
initial: 25
time:
  scheme: rkl2 # Long steps, chosen to meet the tolerance.
  until_steady: 1e-6
  end: 600
output:
  history_every_steps: 1
  probes:
    junction: [0, 4*mm]
    spreader_edge: [15*mm, 1.5*mm]
