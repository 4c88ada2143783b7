"""Computed flows beside published values. The vortex of 512^3 cells is left out without a GPU."""

import sys

import numpy as np

from flows import cavity_extremes, column, duct_friction, manufactured, manufactured_errors, reattachment, vortex
from harness import example, order_of, written

misses = []


def report(name, value, reference, allowed):
    difference = value / reference - 1
    misses.append(not abs(difference) <= allowed)
    print(
        f"| {name} | {value:.6g} | {reference} | {difference:+.2%} | {allowed:.1%} |{' MISSED' if misses[-1] else ''}"
    )


print("| Case | Ours | Reference | Difference | Allowed |\n| --- | ---: | ---: | ---: | ---: |")
runs = [written(vortex([n, n], dt=0.002), "auto").summary for n in (128, 256)]
report("Order in space: the vortex, 128^2 to 256^2", order_of([run["flow"]["error"]["max"] for run in runs]), 2, 0.02)
errors = np.array([manufactured_errors(manufactured(n), "auto") for n in (32, 64)])
report("Order in space: a manufactured flow, 32^3 to 64^3", order_of(errors[:, 0]), 2, 0.05)
report("The same, of its pressure", order_of(errors[:, 1]), 2, 0.05)

names = "least vx", "greatest vy", "least vy"
for name, value, reference in zip(names, cavity_extremes(192, "auto"), (-0.38857, 0.37694, -0.52708), strict=True):
    report(f"Cavity at Re 1000 on 192^2, {name} (Botella and Peyret, 1998)", value, reference, 0.003)
report("Square duct on 96^2, f Re (Shah and London, 1978)", duct_friction(96, "auto"), 56.908, 0.002)
step = example("backward_step", {"constants.n": 96}, "auto")
report("Step at Re 800 on 768 x 96, reattachment (Gartling, 1990)", reattachment(step), 6.10, 0.02)

if runs[0]["backend"] == "gpu":
    values = {"constants.n": 512, "output.snapshots": False, "output.history_every": 0.05}
    run = example("taylor_green", values, "gpu")
    dissipation = column(run, "flow.dissipation")
    report("Vortex at Re 1600 on 512^3, peak dissipation (Dairay and others, 2017)", dissipation.max(), 0.01285, 0.02)
    report("The time of that peak", column(run, "time")[dissipation.argmax()], 9, 0.03)
else:
    print("Skipped the vortex on 512^3 cells, which needs a GPU.")
sys.exit(any(misses))
