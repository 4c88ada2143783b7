"""Laminar flows beside exact solutions and published values."""

import sys

import numpy as np

from comparisons import Comparisons
from flows import cavity_extremes, duct_friction, manufactured, manufactured_errors, reattachment, vortex
from harness import example, order_of, written

table = Comparisons()
errors = [written(vortex([n, n], dt=0.002), "auto").summary["flow"]["error"]["max"] for n in (128, 256)]
table.add("Order in space: the 2D Taylor-Green vortex, 128^2 to 256^2", order_of(errors), 2, 0.02)
errors = np.array([manufactured_errors(manufactured(n), "auto") for n in (32, 64)])
table.add("Order in space: a manufactured flow, stretched, 32^3 to 64^3", order_of(errors[:, 0]), 2, 0.05)
table.add("The same, of its pressure", order_of(errors[:, 1]), 2, 0.05)

references = {"least vx": -0.38857, "greatest vy": 0.37694, "least vy": -0.52708}
for (name, reference), value in zip(references.items(), cavity_extremes(256, "auto"), strict=True):
    table.add(f"Cavity at Re 1000 on 256^2, {name} (Botella and Peyret, 1998)", value, reference, 0.003)
table.add("Square duct on 96^2, f Re (Shah and London, 1978)", duct_friction(96, "auto"), 56.908, 0.002)
step = example("backward_step", {"constants.n": 96}, "auto")
table.add("Step at Re 800 on 768 x 96, reattachment (Gartling, 1990)", reattachment(step), 6.10, 0.02)
sys.exit(table.any_missed)
