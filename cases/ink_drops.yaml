# Two drops of dye, one round and one square, spread in still water. SI units.
# Open out/ink_drops/snapshots.xdmf in ParaView to watch. The mean in history.csv stays constant.
constants:
  mm: 1e-3
  radius: 1.5*mm
grid:
  cells: [600, 400]
  size: [15*mm, 10*mm]
  origin: [-7.5*mm, -5*mm] # (0, 0) is the middle of the dish.
physics:
  diffusivity: 4e-10 # m^2/s
# A comparison is 1 where it holds and 0 elsewhere.
initial: (hypot(x + 3*mm, y) < radius) + 0.5*(abs(x - 3*mm) < radius and abs(y - 1*mm) < radius)
time:
  end: 3600
output:
  every: 300
