"""Times JAX-CFD 0.2.1 on the periodic Taylor-Green vortex: staggered, with central advection and an FFT.

    jax_cfd_peer.py 256x256x256 float64

It prints the nanoseconds for a cell and step. A step is SSP RK3, with a projection in each stage. Compiling
is not timed.
"""

import math
import os
import sys
import time
from typing import Any

os.environ.setdefault("XLA_PYTHON_CLIENT_MEM_FRACTION", "0.9")

import jax
import jax.numpy as jnp
from jax_cfd.base import (
    advection,
    array_utils,
    boundaries,
    equations,
    finite_differences,
    grids,
    time_stepping,
)
from jax_cfd.base.fast_diagonalization import pseudoinverse

VISCOSITY, STEPS, REPEATS = 1 / 1600, 10, 3


def vortex_on(grid: Any, precision: str) -> tuple[Any, ...]:
    def component(axis: int) -> Any:
        x = grid.mesh(grid.cell_faces[axis])
        depth = jnp.cos(x[2]) if grid.ndim == 3 else 1
        waves = [jnp.sin(x[0]) * jnp.cos(x[1]), -jnp.cos(x[0]) * jnp.sin(x[1]), jnp.zeros(grid.shape)]
        values = grids.GridArray((waves[axis] * depth).astype(precision), grid.cell_faces[axis], grid)
        return grids.GridVariable(values, boundaries.periodic_boundary_conditions(grid.ndim))

    return tuple(component(axis) for axis in range(grid.ndim))


def step_on(grid: Any, precision: str) -> Any:
    """Its own pressure solve would build the table of eigenvalues in every stage, so this builds it once."""
    width = min(grid.step)
    matrices = [array_utils.laplacian_matrix(n, d) for n, d in zip(grid.shape, grid.step, strict=True)]
    inverse = pseudoinverse(
        matrices, jnp.dtype(precision), hermitian=True, circulant=True, implementation="rfft", cutoff=1e-3
    )

    def solve(velocity: Any, _guess: Any, _walls: Any) -> Any:
        divergence = finite_differences.divergence(velocity)
        return grids.GridArray(inverse(divergence.data), divergence.offset, grid)

    rk3 = time_stepping.ButcherTableau(a=[[1], [1 / 4, 1 / 4]], b=[1 / 6, 1 / 6, 2 / 3])
    return equations.semi_implicit_navier_stokes(
        density=1.0,
        viscosity=VISCOSITY,
        dt=min(width / 2, width**2 / (4 * grid.ndim * VISCOSITY)),
        grid=grid,
        pressure_solve=solve,
        convect=lambda velocity: tuple(advection.advect_linear(one, velocity) for one in velocity),
        time_stepper=lambda equation, dt: time_stepping.navier_stokes_rk(rk3, equation, dt),
    )


def seconds_for_a_step(shape: tuple[int, ...], precision: str) -> float:
    grid = grids.Grid(shape, domain=[(0, 2 * math.pi)] * len(shape))
    velocity = vortex_on(grid, precision)
    traced = jax.make_jaxpr(step_on(grid, precision))(velocity)
    # The table is passed as an argument, or XLA would compile it in as a literal.
    tables, state = [jnp.asarray(table) for table in traced.consts], jax.tree.leaves(velocity)
    del velocity

    def advance(tables: Any, state: Any) -> Any:
        return jax.lax.fori_loop(0, STEPS, lambda _, s: jax.core.eval_jaxpr(traced.jaxpr, tables, *s), state)

    compiled = jax.jit(advance, donate_argnums=1).lower(tables, state).compile()
    state = jax.block_until_ready(compiled(tables, state))
    best = math.inf
    for _ in range(REPEATS):
        start = time.perf_counter()
        state = jax.block_until_ready(compiled(tables, state))
        best = min(best, (time.perf_counter() - start) / STEPS)
    return best


cells = tuple(int(count) for count in sys.argv[1].split("x"))
jax.config.update("jax_enable_x64", sys.argv[2] == "float64")
print(f"{1e9 * seconds_for_a_step(cells, sys.argv[2]) / math.prod(cells):.4f}")
