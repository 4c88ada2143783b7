"""Flows around bodies beside published values."""

import sys

import numpy as np

from bodies import (
    STOKES_DRAG,
    cylinder_array,
    resistance,
    shedding,
    sphere_array,
    steady_cylinder,
)
from comparisons import Comparisons
from harness import example
from parts import fitted_order

table = Comparisons()


def add_all(case, values, references):
    for value, (name, reference, allowed) in zip(values, references, strict=True):
        table.add(f"{case}, {name}", value, reference, allowed)


add_all(
    "Schaefer and Turek (1996), 2D-1, 80 cells across",
    steady_cylinder(80, "auto"),
    [("drag", 5.57954, 0.002), ("lift", 0.010619, 0.02), ("pressure difference", 0.11752, 0.01)],
)
add_all(
    "2D-2, 80 cells across",
    shedding(example("vortex_street", {"constants.n": 80, "time.end": 10, "output.every": 10}, "auto")),
    [("greatest drag", 3.227, 0.007), ("greatest lift", 0.9866, 0.02), ("Strouhal number", 0.3018, 0.007)],
)

# The error depends on how the grid cuts the cylinder, so each grid takes it in several places.
sizes = [16, 32, 64, 128]
centres = np.random.default_rng(1).uniform(0.4, 0.6, (8, 2))
drags = np.array([[resistance(cylinder_array(n, one, scheme="implicit")) for one in centres] for n in sizes])
errors = np.sqrt(np.mean((drags - 51.53) ** 2, axis=1))
worst = max(drags[-1], key=lambda drag: abs(drag - 51.53))
table.add("Cylinders on 128^2, the worst of 8 places (Sangani and Acrivos, 1982)", worst, 51.53, 0.003)
table.add("The order of their mean error, from 16^2 to 64^2", fitted_order(sizes[:3], errors[:3]), 2, 0.15)
spheres = resistance(sphere_array(48, scheme="implicit"), "auto") / STOKES_DRAG
table.add("Spheres from an STL file on 48^3 (Zick and Homsy, 1982)", spheres, 4.292, 0.01)
sys.exit(table.any_missed)
