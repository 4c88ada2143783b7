grid: {cells: [19, 14, 13], size: [1.3, 1, 0.9]}
physics: {diffusivity: 0.05}
initial: 300 + random(1) + x*y
time: {end: 0.2}
output: {every: 0.07, history_every: 0.05, probes: {inside: [0.31, 0.77, 0.4], corner: [1.3, 0, 0.9]}}
