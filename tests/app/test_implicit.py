"""`scheme: implicit`, against exact solutions and the other schemes."""

import json
from pathlib import Path

import numpy as np
import pytest

from harness import Run, example, halocline, order_of, written

PARTS = {
    "grid": {"cells": [19, 14], "edges": {"y": "s^1.2"}},
    "physics": {"conductivity": 1, "heat_capacity": 2, "source": "x", "decay": 1e-3},
    "materials": {
        "pipe": {"where": "hypot(x - 0.6, y - 0.5) < 0.2", "void": True, "surface": {"value": 302}},
        "base": {"where": "y < 0.21", "conductivity": 1e3, "heat_capacity": 5},
    },
    "boundaries": {"default": "insulated", "x_max": {"transfer": 2, "ambient": 290}},
    "initial": "300 + random(1)",
}


def implicit(**keys):
    return {"time": {"scheme": "implicit", **keys}}


@pytest.mark.parametrize("dt", ["auto", 0.25])
def test_nafems_t3(dt, backend):
    run = example("nafems_t3", {"time.scheme": "implicit", "time.dt": dt}, backend)
    assert run.history[-1]["reference_point"] == pytest.approx(36.603, abs=0.002)


@pytest.mark.parametrize(
    ("physics", "walls", "steps"),
    [
        ({}, {"x_min": {"value": "sin(3*t)"}, "x_max": {"flux": "t^2"}}, 40),
        ({}, {"x_min": {"transfer": "2 + sin(3*t)", "ambient": 1}, "x_max": {"flux": 0}}, 40),
        ({"velocity": [0.3, 0]}, {"x_min": {"value": "-t^2"}, "x_max": {"flux": 0}}, 320),
    ],
    ids=["walls", "transfer", "flow"],
)
def test_it_is_of_second_order_in_time(physics, walls, steps):
    case = {
        "grid": {"cells": [20, 1]},
        "physics": {"conductivity": "0.2 + x", "decay": 0.5, "source": "x"} | physics,
        "boundaries": walls,
        "initial": "x^2",
    }
    reference = written(case | {"time": {"scheme": "rk3", "end": 1, "dt": 1e-4}}).field()
    errors = [
        np.abs(written(case | implicit(end=1, dt=1 / n)).field() - reference).max()
        for n in (steps, 2 * steps)
    ]
    assert order_of(errors) == pytest.approx(2, abs=0.15)


def test_one_huge_step_lands_on_the_steady_state(backend):
    steady = written(PARTS | {"time": {"scheme": "steady", "tolerance": 1e-11}}, backend).field()
    run = written(PARTS | implicit(steps=1, dt=1e12), backend)
    np.testing.assert_allclose(run.field(), steady, rtol=0, atol=1e-7)
    assert "far too long" not in run.result.stderr


@pytest.mark.parametrize(("precision", "error"), [("double", 1e-9), ("single", 1e-4)])
def test_one_huge_step_keeps_the_amount_of_a_closed_box(precision, error):
    case = {"grid": {"cells": [21, 17, 5]}, "physics": {"diffusivity": 1}, "initial": "300 + random(1)"}
    first, last = written(case | implicit(steps=1, dt=1e15) | {"compute": {"precision": precision}}).history
    assert [last["min"], last["max"]] == pytest.approx([first["mean"]] * 2, abs=error)


def test_a_step_that_neither_follows_nor_damps_a_wave_gets_a_warning():
    case = {"grid": {"cells": [32, 1]}, "physics": {"diffusivity": 1}, "initial": "sin(2*pi*x)"}
    assert "far too long" in written(case | implicit(steps=1, dt=0.2)).result.stderr


def test_error_control_follows_its_tolerance():
    reference = written(PARTS | implicit(end=0.3, tolerance=1e-7)).field()
    for tolerance in (1e-3, 1e-5):
        error = np.nanmax(np.abs(written(PARTS | implicit(end=0.3, tolerance=tolerance)).field() - reference))
        assert 0.05 * tolerance < error / 12 < 10 * tolerance


@pytest.mark.parametrize("dt", ["auto", 0.7])
def test_a_short_pulse_delivers_its_energy(dt):
    walls = {"default": "insulated", "y_min": {"flux": "1e4*(abs(t - 1) < 1e-3)*x"}}
    case = {
        "grid": {"cells": [9, 11]},
        "physics": {"conductivity": "1 + y"},
        "boundaries": walls,
        "initial": 300,
    }
    first, last = written(case | implicit(end=2, dt=dt, tolerance=1e-2)).history
    assert last["balance.stored"] - first["balance.stored"] == pytest.approx(10, abs=1e-8)


def test_a_flow_sets_the_step_and_conduction_does_not():
    case = {
        "grid": {"cells": [24, 24]},
        "physics": {"diffusivity": "if(y < 0.25, 1e3, 1e-3)", "stream_function": "sin(pi*x)*sin(pi*y)/3"},
        "boundaries": {"default": "insulated"},
        "initial": "300 + x",
    }
    run = written(case | implicit(end=1, tolerance=1e-2))
    assert run.summary["steps"] < 150
    assert run.history[-1]["mean"] == pytest.approx(300.5, abs=1e-10)
    assert run.history[-1]["min"] > 300 and run.history[-1]["max"] < 301
    Path("fast.yaml").write_text(json.dumps(case | implicit(end=1, dt=0.1)))
    assert "the flow is taken explicitly" in halocline("run", "fast.yaml", expect=2).stderr


def test_growth_limits_the_step():
    case = {"grid": {"cells": [4, 1]}, "physics": {"diffusivity": 1, "decay": -1}, "initial": 1}
    assert written(case | implicit(end=2, tolerance=1e-6)).history[-1]["mean"] == pytest.approx(
        np.e**2, rel=2e-4
    )
    assert "too long for the growth" in written(case | implicit(end=9, dt=3), expect=2).result.stderr


@pytest.mark.parametrize("precision", ["double", "single"])
def test_it_resumes_with_the_same_bits(precision, backend):
    case = PARTS | implicit(steps=12) | {"compute": {"precision": precision}, "output": {"every_steps": 6}}
    case["boundaries"] = case["boundaries"] | {"y_max": {"transfer": "1 + 1e5*t", "ambient": "300 + t"}}
    whole = written(case, backend)
    broken = Run("broken", {"compute.backend": backend}, "written.yaml").go(values={"time.steps": 6})
    broken.go("--resume", ranks=2)
    assert (broken.history, broken.summary["checksum"]) == (whole.history, whole.summary["checksum"])


ROD = {"grid": {"cells": [20, 1]}, "physics": {"diffusivity": 1}}


@pytest.mark.parametrize(("switch", "is_warned"), [(99.9, True), (50.5, False)])
def test_a_wall_that_switches_within_the_last_given_step_is_warned_of(switch, is_warned):
    walls = {"x_min": {"value": f"300 + 100*(t > {switch})"}, "x_max": "insulated"}
    run = written(
        ROD | {"boundaries": walls, "initial": 300, "time": {"scheme": "implicit", "end": 100, "dt": 1}}
    )
    assert ("far too long" in run.result.stderr) == is_warned


@pytest.mark.parametrize("conductivity", [1, 1e-30])
def test_a_field_may_fade_until_it_underflows(conductivity):
    case = {
        "physics": {"conductivity": conductivity, "heat_capacity": conductivity},
        "boundaries": {"x": {"value": 0}},
        "initial": 1,
        "time": {"scheme": "implicit", "end": 200, "dt": 0.2},
    }
    assert np.abs(written(ROD | case).field()).max() < 1e-250
