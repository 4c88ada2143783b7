grid: {cells: [23, 9]}
physics: {diffusivity: 1}
boundaries: {x_min: {value: 1}, x_max: {transfer: 2, ambient: 0}}
initial: random(1)
time: {end: 50, until_steady: 1e-2, scheme: rkl2}
output: {history_every: 0.5}
