# Warm, salty water lies on cold, fresh water. It is the lighter of the two, and would stay there. But heat
# diffuses faster than salt, so a parcel that sinks a little cools, stays salty, and sinks on: salt fingers.
# Lengths are in depths of the tank, and times in those that heat takes to diffuse across it.
constants:
  Ra: 4e6                  # The Rayleigh number of the heat.
  density_ratio: 1.5       # What the heat does to the density, over what the salt does.
  Pr: 7
grid:
  cells: [192, 192]
flow:
  viscosity: Pr
  boundaries: {y: slip}
  buoyancy:
    - {field: T, gravity: [0, -Ra*Pr], expansion: 1}
    - {field: S, gravity: [0, -Ra*Pr], expansion: -1/density_ratio}
fields:
  T:
    diffusivity: 1
    initial: (1 + tanh((y - 0.5)/0.03)) / 2
  S:
    diffusivity: 0.05
    initial: (1 + tanh((y - 0.5 + 0.01*(random(1) - 0.5))/0.03)) / 2
time:
  end: 0.003
output:
  every: 0.001
  history_every: 0.0001
