grid: {cells: [67, 45], size: [1.3, 1], origin: [-0.2, 0]}
physics: {conductivity: 0.1, heat_capacity: 2}
initial: 300 + random(1) + x*y
time: {steps: 41, scheme: rk3}
output: {every_steps: 15}
