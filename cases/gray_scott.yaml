# Two chemicals that react and diffuse, and so grow a labyrinth from a few seeds (Pearson, 1993).
# Try --set constants.F=0.03 --set constants.K=0.062 for spots that divide. Such a sweep needs no new kernel.
constants: {F: 0.037, K: 0.06}
grid:
  cells: [256, 256]
  size: [2.5, 2.5]
fields:
  A:
    diffusivity: 2e-5
    source: -A*B^2 + F*(1 - A)
    initial: 1
  B:
    diffusivity: 1e-5
    source: A*B^2 - (F + K)*B
    initial: 0.5 * random(1) * (sin(7.5*x) * sin(5*y + x) > 0.9)
time:
  end: 5000
output:
  every: 500
