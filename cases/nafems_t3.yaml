# NAFEMS benchmark T3: a steel bar, cold at one end, with a slow sine wave of temperature at the other.
# The reference is 36.603 degrees at x = 0.08 m and t = 32 s; history.csv has it under "reference_point".
# For long steps, try --set time.scheme=rkl2. With a given time.dt, halving it quarters the error in time.
grid:
  cells: [400, 1] # An axis of one cell drops out.
  size: [0.1, 1]
physics:
  conductivity: 35 # W/(m K)
  heat_capacity: 7200 * 440.5 # Density times specific heat, in J/(m^3 K).
boundaries:
  x_min: {value: 0}
  x_max: {value: 100*sin(pi*t/40)}
initial: 0
time:
  end: 32
  tolerance: 1e-5 # For rkl2.
output:
  history_every: 1
  probes: {reference_point: [0.08, 0.5]}
