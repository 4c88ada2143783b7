"""On linear cases, the formulas made at run time must agree with the kernels for one linear field."""

import numpy as np
import pytest
from equations import changed, seemingly_nonlinear, values, with_named_field

from harness import written

PLAIN = {
    "grid": {"cells": [23, 18], "size": [1.3, 1], "origin": [0.1, 0]},
    "physics": {"conductivity": 0.02, "heat_capacity": 2},
    "initial": "300 + random(1) + x*y",
    "time": {"steps": 30, "dt": 0.002},
    "output": {"probes": {"inside": [0.31, 0.77], "corner": [1.4, 0], "edge": [0.1, 0.52]}},
}
WALLS = {
    "x_min": {"value": "302 + sin(9*t + 5*y)"},
    "x_max": {"flux": "0.3*y", "transfer": "3 + y", "ambient": "299 + t"},
    "y_min": [{"where": "x < 0.4", "value": "300 + x"}, {"flux": "0.1*cos(7*t)"}],
    "y_max": "insulated",
}
MEDIUM = {
    "conductivity": "0.02*(0.1 + random(2))",
    "heat_capacity": "1 + random(4)",
    "source": "x",
    "decay": "y/300",
}
PARTS = {
    "pipe": {"where": "hypot(x - 0.9, y - 0.3) < 0.17", "void": True, "surface": {"value": "301 + x"}},
    "gap": {
        "where": "x + y/2 > 1.7 or (x < 0.3 and y < 0.012)",
        "void": True,
        "surface": [{"where": "y > 0.9", "flux": 0.3}, {"flux": 0.1, "transfer": 40, "ambient": "300 + y"}],
    },
    "core": {"where": "hypot(x - 0.4, y - 0.6) < 0.25", "conductivity": 0.08, "heat_capacity": 3, "power": 2},
    "base": {"where": "y < 0.47 + 0.1*x", "conductivity": ["0.003 + x^2/50", 0.01], "heat_capacity": 0.2},
}
WALLED = changed(PLAIN, boundaries=WALLS, physics=MEDIUM)
IN_PARTS = changed(WALLED, materials=PARTS, contacts=[{"between": ["core", "base"], "resistance": 0.7}])
IN_PARTS["output"]["probes"]["on_pipe"] = [0.9, 0.47]
SWIRL = {"velocity": ["sin(7*y) + 0.3", "cos(5*x)"]}
CUBE = changed(
    WALLED,
    grid={"cells": [9, 8, 7], "size": [1.3, 1, 0.9], "origin": [0.1, 0, 0]},
    boundaries={"z_min": {"value": "300 + x - y"}, "z_max": {"transfer": 2, "ambient": 300}},
    output={"probes": {"inside": [0.31, 0.77, 0.4], "corner": [1.4, 0, 0.9]}},
)
CASES = {
    "periodic": PLAIN,
    "walls": changed(PLAIN, boundaries=WALLS),
    "medium": WALLED,
    "stretched": changed(WALLED, grid={"edges": {"y": "s + 0.1*sin(2*pi*s)"}}),
    "axisymmetric": changed(WALLED, grid={"geometry": "axisymmetric"}),
    "parts": IN_PARTS,
    "rkl2": changed(IN_PARTS, time={"scheme": "rkl2", "dt": 0.005, "steps": 4}),
    "flow": changed(WALLED, physics=SWIRL | {"heat_capacity": 2}),
    "stream function": changed(PLAIN, physics={"stream_function": "sin(2*pi*y) * cos(2*pi*x/1.3) / 9"}),
    "cube": CUBE,
    "cube with a flow": changed(
        CUBE, physics={"velocity": ["sin(7*y)", "cos(5*z)", "x - 0.5"], "heat_capacity": 2}
    ),
}


def linear_run(case, backend="cpu"):
    run = written(case, backend)
    run.folder = run.folder.rename("linear")
    return run


def assert_alike(linear, other, named, tolerance=1e-10):
    """The two integrate the walls' data by different rules, of which the worse is right to about 1e-10."""
    np.testing.assert_allclose(values(other, "T" if named else "u"), values(linear), rtol=0, atol=tolerance)
    for key, value in list(linear.history[-1].items())[2:]:
        name = f"{key}.T" if key in ("inside", "corner", "edge", "on_pipe") else f"T.{key}"
        assert other.history[-1][name if named else key] == pytest.approx(value, abs=100 * tolerance), key


@pytest.mark.parametrize("name", CASES)
def test_a_named_field_is_the_field_u(name, backend):
    linear = linear_run(CASES[name], backend)
    assert_alike(linear, written(with_named_field(CASES[name]), backend), named=True)


@pytest.mark.parametrize("name", [name for name in CASES if name not in ("periodic", "walls")])
def test_terms_that_only_seem_to_depend_on_the_field_change_nothing(name, backend):
    linear = linear_run(CASES[name], backend)
    keys = ("conductivity", "source", "decay", "flux", "transfer", "velocity", "stream_function")
    assert_alike(linear, written(seemingly_nonlinear(CASES[name], *keys), backend), named=False)


@pytest.mark.parametrize("name", ["medium", "stretched", "parts", "flow"])
def test_an_enthalpy_that_is_proportional_to_the_field_changes_nothing(name):
    case = changed(CASES[name], physics={"decay": 0})
    linear = linear_run(case)
    assert_alike(linear, written(seemingly_nonlinear(case, "heat_capacity")), named=False)


@pytest.mark.parametrize("name", ["walls", "parts", "flow", "cube"])
def test_implicit_steps_agree(name):
    case = changed(CASES[name], time={"scheme": "implicit", "dt": 0.004, "steps": 3})
    linear = linear_run(case)
    assert_alike(linear, written(with_named_field(case)), named=True, tolerance=1e-7)


def test_a_steady_state_agrees():
    still = {"x_min": {"value": "302 + y"}, "x_max": {"transfer": 3, "ambient": 299}, "y_min": {"flux": 0.1}}
    case = changed(IN_PARTS, boundaries=still, time={"scheme": "steady", "tolerance": 1e-10})
    linear = linear_run(case)
    named = written(with_named_field(case))
    np.testing.assert_allclose(values(named, "T"), values(linear), rtol=0, atol=1e-8)
