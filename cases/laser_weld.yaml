# A laser of 300 W welds along a steel plate at 50 mm/s, in SI units. The plate is symmetric about the seam, so
# only the half with y > 0 is computed, and balance.z_max is half of what the plate takes in.
# The melt pool is where u is above 1700 K. The properties are rough ones for a stainless steel.
constants:
  power: 300 * 0.35        # What the surface absorbs.
  radius: 4e-4             # At which the intensity is down to 1 / e^2.
  speed: 0.05
tables:
  k_steel: [[300, 15], [1000, 25], [1700, 32]]
grid:
  cells: [100, 30, 20]
  size: [5e-3, 1.5e-3, 1e-3]
  origin: [-1e-3, 0, -1e-3]
physics:
  conductivity: k_steel(u)
  heat_capacity: 3.6e6 + 1000*u
  latent_heat: {value: 2e9, between: [1650, 1700]}
boundaries:
  default: insulated
  z_max:
    flux: 2*power/(pi*radius^2) * exp(-2*((x - speed*t)^2 + y^2) / radius^2)
    transfer: 20
    emissivity: 0.4
    ambient: 300
initial: 300
time:
  end: 0.06
output:
  every: 0.02
  history_every: 0.001
  probes:
    seam: [2e-3, 0, 0]
    below: [2e-3, 0, -3e-4]
