"""Many probes at once, against values that are known exactly."""

import itertools

import numpy as np
import pytest

from harness import written


def probes_in(size):
    """Random points, and the domain's corners, the middles of its edges and faces, and its centre."""
    scattered = np.random.default_rng(1).random((300, len(size)))
    regular = list(itertools.product((0, 0.5, 1), repeat=len(size)))
    return {f"p{number}": list(point) for number, point in enumerate(np.vstack([scattered, regular]) * size)}


@pytest.mark.parametrize("precision, tolerance", [("double", 1e-11), ("single", 1e-3)])
@pytest.mark.parametrize("cells", [[23, 14], [7, 5, 6]])
def test_each_probe_reads_a_plane_that_rises_in_time(backend, cells, precision, tolerance):
    size, slopes = [2, 1.5, 1][: len(cells)], [3, -5, 7][: len(cells)]
    axes = "xyz"[: len(cells)]
    plane = "300 + " + " + ".join(f"{slope}*{axis}" for slope, axis in zip(slopes, axes, strict=True))
    probes = probes_in(size)
    case = {
        "grid": {"cells": cells, "size": size},
        "physics": {"diffusivity": 1e-15, "source": 2},
        "boundaries": {
            f"{axis}_{end}": {"value": f"{plane} + 2*t"} for axis in axes for end in ("min", "max")
        },
        "initial": plane,
        "time": {"dt": 0.25, "steps": 4},
        "output": {"probes": probes, "history_every_steps": 2, "snapshots": False},
        "compute": {"precision": precision},
    }
    history = written(case, backend).history
    assert len(history) == 3 and history[-1]["time"] == 1
    for row in history:
        expected = [300 + np.dot(slopes, point) + 2 * row["time"] for point in probes.values()]
        assert [row[name] for name in probes] == pytest.approx(expected, abs=tolerance)
    assert written(case, backend, ranks=4).history == history


def test_each_probe_weighs_by_its_own_conductivities(backend):
    """A steady flux of 1 crosses two materials, so the slope is 1 / k in each."""
    probes = probes_in([2, 1.5])
    case = {
        "grid": {"cells": [6, 5], "size": [2, 1.5]},
        "physics": {"conductivity": "if(x < 1, 1, 0.1)", "heat_capacity": 1},
        "boundaries": {"x_min": {"value": 0}, "x_max": {"value": 11}},
        "initial": "if(x < 1, x, 10*x - 9)",
        "time": {"steps": 1},
        "output": {"probes": probes, "snapshots": False},
    }
    row = written(case, backend, ranks=2).history[-1]
    expected = [max(x, 10 * x - 9) for x, _ in probes.values()]
    assert [row[name] for name in probes] == pytest.approx(expected, abs=1e-12)
