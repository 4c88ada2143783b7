"""A given flow around a body leaves a uniform field uniform, brings nothing into it, and conserves."""

import json
from pathlib import Path

import numpy as np
import pytest

from harness import halocline, written

IN_PIN = "hypot(x, y) < 0.3"
AROUND_PIN = "y*(1 - 0.09/(x^2 + y^2))"
STREAM = {
    "grid": {"cells": [31, 28], "size": [2, 2], "origin": [-1, -1]},
    "boundaries": {"default": {"value": 300}, "x_max": {"flux": 0}},
    "initial": 300,
    "time": {"end": 1},
}
STREAM_FUNCTION = f"if({IN_PIN}, 0, {AROUND_PIN})"
VELOCITY = [
    f"if({IN_PIN}, 0, {one})" for one in ("1 - 0.09*(x^2 - y^2)/hypot(x, y)^4", "-0.18*x*y/hypot(x, y)^4")
]
RADIUS = "hypot(hypot(x, y), z)"
AROUND_SPHERE = [
    f"{along} + 0.0135*({along}/{RADIUS}^3 - 3*x*{axis}/{RADIUS}^5)"
    for along, axis in zip("100", "xyz", strict=True)
]

BODIES = {
    "heat capacity": {
        "physics": {
            "conductivity": 1e-3,
            "heat_capacity": f"if({IN_PIN}, 2.4, 4.2)",
            "stream_function": STREAM_FUNCTION,
        }
    },
    "velocity": {"physics": {"diffusivity": f"if({IN_PIN}, 0.01, 1e-3)", "velocity": VELOCITY}},
    "void": {
        "physics": {"diffusivity": 1e-3, "stream_function": AROUND_PIN},
        "materials": {"pin": {"where": IN_PIN, "void": True}},
        "grid": {"cells": [31, 28], "edges": {"x": "2*s^1.2 - 1", "y": "2*s - 1"}},
    },
    "on the axis": {
        "physics": {"diffusivity": 1e-3, "stream_function": "-x^2/2*(1 - 0.027/hypot(x, y)^3)"},
        "materials": {"ball": {"where": IN_PIN, "void": True}},
        "grid": {"cells": [15, 29], "size": [1, 2], "origin": [0, -1], "geometry": "axisymmetric"},
    },
    "sphere": {
        "physics": {"diffusivity": 1e-3, "velocity": AROUND_SPHERE},
        "materials": {"ball": {"where": f"{RADIUS} < 0.3", "void": True}},
        "grid": {"cells": [19, 18, 17], "size": [2] * 3, "origin": [-1] * 3},
    },
}


@pytest.mark.parametrize("name", BODIES)
def test_a_uniform_field_stays_uniform(name, backend):
    run = written(STREAM | BODIES[name], backend)
    assert [run.history[-1]["min"], run.history[-1]["max"]] == pytest.approx([300, 300], abs=1e-9)
    assert "divergence" not in run.result.stderr and "runs into" not in run.result.stderr


@pytest.mark.parametrize("scheme", ["rk3", "implicit"])
def test_a_tracer_stays_out_of_an_inert_body_and_within_its_bounds_on_any_ranks(scheme, backend):
    case = STREAM | {
        "physics": {"conductivity": f"1e-3*(not {IN_PIN})", "stream_function": STREAM_FUNCTION},
        "boundaries": {"default": {"value": 1}, "x_max": {"flux": 0}},
        "initial": 0,
        "time": {"end": 1.5, "scheme": scheme, "dt": 0.012},
    }
    alone = written(case)
    u, history = alone.field(), alone.history
    x, y = np.meshgrid((np.arange(31) + 0.5) / 15.5 - 1, (np.arange(28) + 0.5) / 14 - 1)
    assert (u[np.hypot(x, y) < 0.3] == 0).all() and u.min() > -1e-9 and 0.99 < u.max() < 1 + 1e-9
    assert written(case, backend, ranks=4).history == history


def test_the_balance_closes_and_a_periodic_flow_conserves():
    case = STREAM | BODIES["velocity"] | {"initial": "300 + y + sin(pi*x)"}
    closed = written(case | {"boundaries": {}}).history
    assert closed[-1]["mean"] == pytest.approx(closed[0]["mean"], abs=1e-11)
    before, after = written(case | {"time": {"steps": 1, "dt": 1e-7}}).history
    entering = sum(before[f"balance.{wall}"] for wall in ("x_min", "x_max", "y_min", "y_max"))
    assert (after["balance.stored"] - before["balance.stored"]) / 1e-7 == pytest.approx(entering, abs=1e-4)


def test_a_flow_that_runs_into_a_void_is_turned_around_it_with_a_warning():
    run = written(STREAM | BODIES["void"] | {"physics": {"diffusivity": 1e-3, "velocity": [1, 0]}})
    assert "physics.velocity: the flow runs into a body" in run.result.stderr
    assert [run.history[-1]["min"], run.history[-1]["max"]] == pytest.approx([300, 300], abs=1e-9)


CHANNEL = {
    "grid": {"cells": [40, 20], "size": [2, 1]},
    "physics": {"diffusivity": 1e-3, "velocity": [1, 0]},
    "boundaries": {"x_min": {"value": 300}, "x_max": {"flux": 0}, "y": "insulated"},
    "initial": 300,
    "time": {"end": 2},
}


@pytest.mark.parametrize(
    ("void", "sealed_cells", "outflow"),
    [
        ("x < 0.3 and y > 0.7 and not (x < 0.15 and y > 0.85)", 9, 0.7),
        ("abs(x - 1) < 0.1", 360, 0),
        ("x > 1.9", 760, 0),
        ("x > 1.99 and y > 0.3", 0, 1),
        ("x < 0.01 and y > 0.3", 0, 0.3),
    ],
    ids=["pocket at the inlet", "dam", "closed outlet", "film on the outlet", "film on the inlet"],
)
def test_only_what_can_leave_enters(void, sealed_cells, outflow):
    case = CHANNEL | {"materials": {"rock": {"where": void, "void": True}}}
    run = written(case)
    last = run.history[-1]
    assert [last["min"], last["max"]] == pytest.approx([300, 300], abs=1e-9)
    assert [last["balance.x_min"], -last["balance.x_max"]] == pytest.approx([300 * outflow] * 2, abs=1e-9)
    assert (f"no path leads through {sealed_cells} cells" in run.result.stderr) == (sealed_cells > 0)
    assert "divergence" not in run.result.stderr
    if sealed_cells == 9:
        assert written(case, ranks=4).history[-1] == last


def test_an_outlet_that_cannot_adapt_to_a_narrowed_inlet_is_warned_of():
    walls = CHANNEL["boundaries"] | {"x_max": {"total_flux": -300}}
    for void, is_warned in [("x < 0.3 and y > 0.7", True), ("hypot(x - 1, y - 0.5) < 0.2", False)]:
        run = written(CHANNEL | {"boundaries": walls, "materials": {"rock": {"where": void, "void": True}}})
        assert ("the flows into and out of" in run.result.stderr) == is_warned


def test_a_leak_with_no_way_out_is_sealed_and_the_stream_goes_on():
    case = CHANNEL | {
        "physics": {"velocity": [1, 0.01]},
        "materials": {"lid": {"where": "y > 0.9", "void": True}},
        "boundaries": {"y": "insulated"},
        "initial": "sin(pi*x)",
        "time": {"end": 1},
    }
    run = written(case)
    assert "no flow enters there" in run.result.stderr
    np.testing.assert_allclose(run.field(), -run.field(0), rtol=0, atol=0.05)


def test_a_dam_across_a_periodic_flow_stops_it():
    dam = {"rock": {"where": "abs(x - 1) < 0.1", "void": True}}
    run = written(
        CHANNEL | {"physics": {"velocity": [1, 0]}, "boundaries": {}, "materials": dam, "initial": "x"}
    )
    np.testing.assert_allclose(run.field(), run.field(0), rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("physics", "is_corrected"),
    [
        ({"velocity": VELOCITY}, True),
        ({"velocity": ["-x", "-y"]}, False),
        ({"velocity": ["(abs(y) < 0.5) * (0.25 - y^2)", 0]}, False),
        ({"stream_function": STREAM_FUNCTION, "conductivity": f"1 + ({IN_PIN})"}, False),
    ],
    ids=["staircase", "stagnation point", "channel", "conducting body"],
)
def test_only_a_flow_that_is_wrong_at_a_body_is_corrected(physics, is_corrected):
    grid = STREAM["grid"] | {"cells": [31, 31]}
    Path("flow.yaml").write_text(json.dumps(STREAM | {"grid": grid, "physics": physics}))
    assert ("goes around the bodies" in halocline("check", "flow.yaml").stdout) == is_corrected
