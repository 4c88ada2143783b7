# A quarter of a chip package: a die on a circuit board, a thin layer of paste, and a copper lid under a heat
# sink. The planes x = 0 and y = 0 are planes of symmetry. SI units, and degrees Celsius.
#
# `halocline check` lists each material's cells and volume. In history.csv, material.die.max is the junction's
# temperature, and balance.z_max what the heat sink takes.
constants:
  mm: 1e-3
  board_top: 1*mm
  die_top: 1.6*mm
  paste_top: 1.7*mm
  lid_top: 3.5*mm
  die_half_width: 5*mm
  power: 80 # W, in the whole die.
grid:
  cells: [22, 22, 15]
  edges:
    x: &across
      - {to: die_half_width, cells: 10}
      - {to: 15*mm, cells: 12, growth: 1.09}
    y: *across
    z:
      - {to: board_top, cells: 4, growth: 0.85}
      - {to: die_top, cells: 4}
      - {to: paste_top, cells: 1}
      - {to: lid_top, cells: 6, growth: 1.1}
materials: # The first that claims a cell has it.
  board: {where: z < board_top, conductivity: [20, 20, 0.5], heat_capacity: 1.9e6}
  lid: {where: z > paste_top, conductivity: 400, heat_capacity: 3.45e6}
  air: {where: "max(x, y) > die_half_width", void: true, surface: {transfer: 10, ambient: 45}}
  die: {where: z < die_top, conductivity: 150, heat_capacity: 1.63e6, power: power/4}
  paste: {where: 1, conductivity: 4, heat_capacity: 2e6}
contacts:
  - {between: [die, board], resistance: 2e-4} # The solder bumps and their underfill, in K m^2 / W.
  - {between: [paste, lid], resistance: 2e-6}
boundaries:
  default: insulated
  z_min: {transfer: 20, ambient: 45}
  z_max: {transfer: 8000, ambient: 30}
initial: 30
time:
  scheme: rkl2
  end: 20
output:
  history_every: 0.5
  probes:
    lid_centre: [0, 0, lid_top]
