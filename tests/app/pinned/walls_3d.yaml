grid: {cells: [19, 14, 13], size: [1.3, 1, 0.9]}
physics: {diffusivity: 0.05}
boundaries:
  x_min: {value: 302 + 9*t*y}
  x_max: {transfer: 3 + y + t, ambient: 299}
  y_min: [{where: x < 0.4, value: 300 + x}, {flux: 0.1 - t}]
  y_max: {flux: -0.2}
  z_min: {value: 300 + x - y}
  z_max: {transfer: 2, ambient: 301}
initial: 300 + random(1) + x*y
time: {end: 0.2}
output: {every: 0.07, history_every: 0.05, probes: {inside: [0.31, 0.77, 0.4], corner: [1.3, 0, 0.9]}}
