# A heater puts 1000 W/m^2 into the 1 m wall of a brick for 10 s. The other walls are insulated, so
# balance.stored in history.csv rises by 10 kJ for each metre of depth, and stays there.
grid:
  cells: [200, 8]
  size: [0.05, 1]
physics:
  conductivity: 0.8
  heat_capacity: 1.5e6
boundaries:
  x_min: {flux: "if(t < 10, 1000, 0)"} # Inside {...}, an expression with commas needs quotes.
  x_max: {flux: 0}
  y_min: {flux: 0}
  y_max: {flux: 0}
initial: 20
time:
  end: 30
output:
  every: 10 # A step ends on each output time, so none straddles the switch.
  history_every: 1
  probes: {surface: [0, 0.5]}
