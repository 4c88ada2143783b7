# Laminar flow along a square duct, held at a mean speed of 1. Its friction factor times Re is
# 2 flow.driving_force.x / viscosity, which is 56.908 (Shah and London, 1978). The walls warm the fluid from 300 K.
constants: {n: 48}
grid:
  cells: [4, n, n]
flow:
  viscosity: 0.01
  mean_velocity: {x: 1}
  boundaries: {y: no_slip, z: no_slip}
physics:
  diffusivity: 0.002
initial: 300
boundaries:
  default: {value: 320}
time:
  scheme: implicit
  end: 40
output:
  every: 10
  history_every: 1
  probes:
    middle: [0.5, 0.5, 0.5]
