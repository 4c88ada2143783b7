# Smith and Hutton (1982): a sharp profile enters on the left half of the bottom, is carried round a bend
# while it diffuses, and leaves on the right half. For D = 0.01 the steady outlet is
# 1.940, 1.836, 1.627, 1.288, 0.869, 0.480, 0.209, 0.070 and 0.017 at the nine probes.
constants:
  outside: 1 - tanh(10)
grid:
  cells: [200, 100]
  size: [2, 1]
  origin: [-1, 0]
physics:
  diffusivity: 0.01
  velocity: [2*y*(1 - x^2), -2*x*(1 - y^2)]
boundaries:
  x_min: {value: outside}
  x_max: {value: outside}
  y_min: # The first part that matches applies.
    - {where: x < 0, value: 1 + tanh(10*(2*x + 1))}
    - {flux: 0} # An outlet.
  y_max: {value: outside}
initial: 0
time:
  until_steady: 1e-3
  end: 50
output:
  probes:
    outlet_1: [0.1, 0]
    outlet_2: [0.2, 0]
    outlet_3: [0.3, 0]
    outlet_4: [0.4, 0]
    outlet_5: [0.5, 0]
    outlet_6: [0.6, 0]
    outlet_7: [0.7, 0]
    outlet_8: [0.8, 0]
    outlet_9: [0.9, 0]
