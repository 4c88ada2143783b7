"""On linear cases, the formulas made at run time must agree with the kernels for one linear field."""

import numpy as np
import pytest
from equations import changed, seemingly_nonlinear, values, with_named_field
from results import as_equations, line

from harness import column, written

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


UNREACHED = {"value": 1e3, "between": [900, 901]}


@pytest.mark.parametrize("is_computed", [False, True])
@pytest.mark.parametrize("initial", [300, "300 + sin(2*pi*x)"])
def test_a_latent_heat_that_is_never_reached_changes_nothing_in_a_flow(initial, is_computed, backend):
    """The rod lends heat capacity to the cells that it cuts, and has another enthalpy than the fluid."""
    inside = "hypot(x - 0.5, y - 0.13) < 0.2"
    case = {
        "grid": {"cells": [21, 19]},
        "physics": {"conductivity": 0.002, "heat_capacity": 2},
        "materials": {"rod": {"where": inside, "conductivity": 0.02, "heat_capacity": 900}},
        "boundaries": {"y": {"value": 300}},
        "initial": initial,
        "time": {"steps": 30, "dt": 0.004},
    }
    if is_computed:
        case["flow"] = {"viscosity": 0.01, "initial": [1, 0], "boundaries": {"y": "slip"}}
    else:
        case["physics"]["velocity"] = [f"if({inside}, 0, 1)", 0]
    linear = linear_run(case, backend)
    case["materials"]["rod"]["latent_heat"] = UNREACHED
    np.testing.assert_allclose(values(written(case, backend)), values(linear), rtol=0, atol=1e-5)


def test_a_wall_that_a_void_covers_is_hidden_from_the_limiter():
    case = {
        "grid": {"cells": [10, 8]},
        "physics": {"conductivity": 0.01, "velocity": ["-x*(1 - x)", 0]},
        "materials": {"skin": {"where": "x > 0.97", "void": True}},
        "boundaries": {"x_min": "insulated", "x_max": {"value": 301}},
        "initial": "300 + 5*random(1)",
        "time": {"steps": 10, "dt": 0.01},
    }
    linear = linear_run(case)
    case["physics"]["latent_heat"] = UNREACHED
    np.testing.assert_allclose(values(written(case)), values(linear), rtol=0, atol=1e-9)


def test_no_flux_enters_a_material_that_never_conducts():
    case = {
        "grid": {"cells": [10, 2]},
        "physics": {"conductivity": "1 + 1e-12*u"},
        "materials": {"foam": {"where": "x < 0.3", "conductivity": 0}},
        "boundaries": {"x": {"flux": 1}},
        "initial": 0,
        "time": {"end": 0.1},
    }
    run = written(case)
    assert (values(run)[:, :3] == 0).all()
    assert (column(run, "balance.x_min")[-1], column(run, "balance.x_max")[-1]) == pytest.approx((0, 1))


@pytest.mark.parametrize("velocity", [3, -10, 40])
def test_outputs_at_a_total_flux_follow_the_same_profile(velocity):
    case = {
        "grid": {"cells": [10, 1]},
        "physics": {"conductivity": 2, "heat_capacity": 2, "velocity": [velocity, 0]},
        "boundaries": {"x": {"total_flux": 0.5}},
        "initial": 1,
        "time": {"steps": 20, "dt": 5e-4},
        "output": {"extra": "flux", "lines": {"axis": {"from": [0, 0.5], "to": [1, 0.5], "points": 2}}},
    }
    linear, other = linear_run(case), written(as_equations(case))
    assert values(other, "flux_x") == pytest.approx(values(linear, "flux_x"), rel=1e-9)
    assert line(other, "axis")["u"] == pytest.approx(line(linear, "axis")["u"], rel=1e-9)


@pytest.mark.parametrize("model", [dict, as_equations])
@pytest.mark.parametrize(
    ("exact", "time", "precision", "slope"),
    [
        ("exp(t + x)", {"scheme": "implicit", "end": 1}, "double", np.exp(1.15)),
        ("300 + x", {"scheme": "implicit", "end": 1}, "single", 1),
        ("300 + x", {"scheme": "steady"}, "single", 1),
    ],
)
def test_the_flux_of_a_surface_through_a_cell_s_centre_is_right(
    exact, time, precision, slope, model, backend
):
    case = {
        "grid": {"cells": [10, 2]},
        "physics": {"conductivity": 1},
        "boundaries": {"x": {"value": exact}},
        "materials": {"gap": {"where": "x < 0.15", "void": True, "surface": {"value": exact}}},
        "initial": exact.replace("t + ", ""),
        "time": time,
        "output": {"extra": "flux"},
        "compute": {"precision": precision},
    }
    run = written(model(case), backend, ranks=2)
    allowed = 0.06 if "t" in exact else 0.01  # In time, the half cell beside the surface stores 5%.
    assert run.history[-1]["balance.gap"] == pytest.approx(-slope, rel=allowed)
    assert values(run, "flux_x")[:, 1] == pytest.approx(-slope, rel=allowed)
