# A borehole heat exchanger, 100 m deep, that cools two layers of rock for a year. The grid is axisymmetric: x
# is the radius and y the height, and amounts are for the whole turn. SI units, and degrees Celsius.
#
# In history.csv, balance.borehole is the heat that enters the ground, in W, and so is negative.
constants:
  day: 86400
  radius: 0.075
  depth: 100
  resistance: 0.12 # From the brine to the borehole's wall, in K m / W.
  geothermal_flux: 0.06
  k_granite: 3
  k_clay: 1.6
  clay_bottom: -30
grid:
  geometry: axisymmetric
  cells: [38, 46]
  origin: [0, -150]
  edges:
    x:
      - {to: radius, cells: 1}
      - {to: 40, cells: 37, growth: 1.17} # From 2 cm to 6 m wide.
    y:
      - {to: -depth, cells: 12, growth: 0.77}
      - {to: -80, cells: 10, growth: 1.3}
      - {to: clay_bottom, cells: 10}
      - {to: 0, cells: 14, growth: 0.85}
physics: {conductivity: k_granite, heat_capacity: 2.2e6}
materials:
  borehole:
    where: x < radius and y > -depth
    void: true
    surface: {transfer: 1 / (2*pi*radius*resistance), ambient: 4 - 4*cos(2*pi*t / (365*day))} # The brine.
  clay: {where: y > clay_bottom, conductivity: k_clay, heat_capacity: 2.6e6}
boundaries: # The axis needs no wall.
  x_max: insulated
  y_min: {flux: geothermal_flux}
  y_max: {value: 10}
initial: 10 - geothermal_flux * (max(y, clay_bottom)/k_clay + min(y - clay_bottom, 0)/k_granite)
time:
  scheme: rkl2
  end: 365*day
output:
  history_every: 5*day
  probes:
    wall: [radius, -50]
    at_2_m: [2, -50]
