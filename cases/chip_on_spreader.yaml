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
materials: # The first that claims a cell has it.
  spreader: {where: y < spreader_top, conductivity: 400, heat_capacity: 3.45e6}
  chip: {where: abs(x) < chip_half_width, conductivity: 150, heat_capacity: 1.63e6, power: power}
  air: {where: 1, void: true} # Outside the domain, and insulated unless it has a surface.
boundaries:
  default: insulated
  y_min: {transfer: 5000, ambient: 25}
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
