"""How the iterations of a steady solve grow with the grid."""

import sys

from harness import written

PRIMES = {
    32: [31, 37, 29],
    64: [61, 67, 59],
    128: [127, 131, 113],
    256: [251, 257, 241],
    512: [509, 521, 503],
}


def channel(count):
    return {"cells": [count] * 3, "size": [6.4, 3.2, 2], "edges": {"z": "1 + tanh(5*s - 2.5)/tanh(2.5)"}}


# Each kind of grid, and the most iterations that it may take, from those of its smallest size.
GRIDS = [
    ("uniform", lambda n: {"cells": [n] * 3}, lambda first: first + 3),
    ("primes", lambda n: {"cells": PRIMES[n], "size": PRIMES[n]}, lambda first: first + 3),
    ("cells of 1 : 1 : 0.02", lambda n: {"cells": [n] * 3, "size": [1, 1, 0.02]}, lambda first: 2 * first),
    ("stretched channel", channel, lambda first: 2 * first),
]


def summary_of(grid):
    case = {
        "grid": grid,
        "physics": {"conductivity": 1, "source": "random(1)"},
        "boundaries": {"default": "insulated", "x": {"value": 0}},
        "time": {"scheme": "steady", "tolerance": 1e-8},
        "output": {"snapshots": False},
    }
    return written(case, backend="auto").summary


has_gpu = summary_of({"cells": [4] * 3})["backend"] == "gpu"
sizes = [size for size in PRIMES if has_gpu or size <= 256]
print(f"| Iterations | {' | '.join(f'{size}^3' for size in sizes)} | At most |")
print("| --- |" + " ---: |" * (len(sizes) + 1))
has_missed = False
for name, grid_of, limit_of in GRIDS:
    counts = [summary_of(grid_of(size))["iterations"] for size in sizes]
    limit = limit_of(counts[0])
    holds = max(counts) <= limit
    has_missed |= not holds
    print(f"| {name} | {' | '.join(map(str, counts))} | {limit} |{'' if holds else ' MISSED'}")
sys.exit(has_missed)
