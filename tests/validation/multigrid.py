"""Steady solves against SciPy, and their iterations against those of a plain multigrid."""

import sys

import numpy as np

import elliptic_problems as problems
from elliptic_problems import Problem
from harness import written

TOLERANCE = 1e-8

# The counts are those that conjugate gradients take to lower the residual by 1e-8, with a V(2,2) cycle of
# red-black sweeps on levels that are all grids.
PLAIN_COUNTS = [
    ("uniform 32^3", 7, lambda: Problem(np.ones((32,) * 3))),
    ("uniform 96^3", 8, lambda: Problem(np.ones((96,) * 3))),
    ("insulated 64^3", 6, lambda: Problem(np.ones((64,) * 3), held=frozenset())),
    ("uniform 512^2", 8, lambda: Problem(np.ones((512, 512)))),
    ("primes 97 x 61 x 53", 9, lambda: Problem(np.ones((97, 61, 53)))),
    ("cells of 1 : 1 : 0.02", 9, lambda: problems.flat_cells(64)),
    ("stretched channel", 17, lambda: problems.channel(64, 96)),
    ("stretched cavity", 9, lambda: problems.cavity(96)),
    ("package, k from 0.026 to 400", 14, problems.package),
    ("sphere in a box", 8, problems.sphere),
    ("thin plate in a box", 17, problems.plate),
    ("pores 48^3, porosity 0.5", 19, lambda: problems.pores(48, 0.5)),
    ("pores 48^3, porosity 0.25", 36, lambda: problems.pores(48, 0.25)),
    ("pores 96^3, porosity 0.5", 25, lambda: problems.pores(96, 0.5)),
    ("pores 96^3, porosity 0.25", 67, lambda: problems.pores(96, 0.25)),
    ("inclusions 96^3, 1000 : 1", 99, lambda: problems.inclusions(96, 1000)),
    ("serpentine 64^2", 109, problems.serpentine),
]

print("| Problem | Iterations | Plain multigrid | Residual | Error |\n| --- | ---: | ---: | ---: | ---: |")
has_missed = False
for name, plain_count, make in PLAIN_COUNTS:
    problem = make()
    run = written(problem.case(TOLERANCE), backend="auto")
    count, solution = run.summary["iterations"], run.field().T
    residual, error = problem.residual_of(solution), problem.error_of(solution)
    holds = count <= 1.3 * plain_count and residual <= TOLERANCE and error <= TOLERANCE
    has_missed |= not holds
    print(f"| {name} | {count} | {plain_count} | {residual:.0e} | {error:.0e} |{'' if holds else ' MISSED'}")
sys.exit(has_missed)
