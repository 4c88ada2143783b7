grid: {cells: [67, 45], size: [1.3, 1], origin: [-0.2, 0]}
physics: {stream_function: (x + 0.2)*(1.1 - x)*y*(1 - y)*4}
initial: 300 + random(1) + x*y
time: {end: 0.2}
output: {every: 0.07, history_every: 0.05, probes: {inside: [0.31, 0.77], corner: [1.1, 0]}}
