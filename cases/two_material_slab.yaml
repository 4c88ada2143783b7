# A unit slab of two materials in series, under a unit drop in temperature. At the steady state it carries
# 1 / (0.5/1 + 0.5/1000) = 1.998002, which is balance.x_min in history.csv. Ten cells give it exactly.
grid:
  cells: [10, 1]
physics:
  conductivity: if(x < 0.5, 1, 1000)
  heat_capacity: 1
boundaries:
  x_min: {value: 1}
  x_max: {value: 0}
initial: 0
time:
  scheme: rkl2
  until_steady: 1e-8
  end: 100
