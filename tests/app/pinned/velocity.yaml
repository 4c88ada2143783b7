grid: {cells: [67, 45], size: [1.3, 1], origin: [-0.2, 0]}
physics:
  conductivity: 0.05*random(2)*(random(3) > 0.1)
  heat_capacity: 1 + random(4)
  source: 300*x
  decay: y
  velocity: [y - 0.3 + x/3, 0.5 - x]
boundaries:
  x_min: {value: 302 + 9*t*y}
  x_max: {transfer: 3 + y + t, ambient: 299}
  y_min: [{where: x < 0.4, value: 300 + x}, {flux: 0.1 - t}]
  y_max: {flux: -0.2}
initial: 300 + random(1) + x*y
time: {end: 0.2}
output: {every: 0.07, history_every: 0.05, probes: {inside: [0.31, 0.77], corner: [1.1, 0]}}
