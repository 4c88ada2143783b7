"""Flows that carry the fields of equations: changing in time, and around bodies."""

import numpy as np
import pytest
from equations import values

from harness import column, order_of, written


@pytest.mark.parametrize(
    "flow",
    [
        {"velocity": ["cos(t)", "cos(t)/2"]},
        {"velocity": ["cos(t)", "cos(t + 0*x)/2"]},
        {"stream_function": "cos(t)*y - cos(t)*x/2"},
    ],
)
def test_a_given_flow_may_change_in_time(flow, backend):
    def error(cells):
        exact = "300 + sin(2*pi*(x - sin(t))) * sin(2*pi*(y - sin(t)/2)) * exp(-8*pi^2*0.002*t)"
        case = {
            "grid": {"cells": [cells, cells]},
            "physics": {"diffusivity": 0.002} | flow,
            "time": {"end": 2.5},
        }
        return written(case | {"initial": exact, "exact": exact}, backend).summary["error"]["l2"]

    assert order_of([error(32), error(64)]) > 1.8


def test_a_flow_that_starts_from_rest_is_followed():
    exact = "sin(2*pi*(x - 1 + cos(t)))"
    case = {
        "grid": {"cells": [128, 1]},
        "physics": {"velocity": ["sin(t)", 0]},
        "initial": exact,
        "exact": exact,
    }
    assert written(case | {"time": {"end": "2*pi"}}).summary["error"]["l2"] < 0.003


def test_a_flow_that_changes_in_strength_goes_around_a_void():
    case = {
        "grid": {"cells": [30, 24]},
        "physics": {"stream_function": "cos(3*t) * y * (1 - 0.04/max((x - 0.5)^2 + y^2, 0.04))"},
        "materials": {"post": {"where": "hypot(x - 0.5, y) < 0.2", "void": True}},
        "boundaries": {"y": "insulated", "x": {"value": 300}},
        "initial": 300,
        "time": {"end": 1},
    }
    assert np.nanmax(np.abs(values(written(case)) - 300)) < 1e-9


BODIES = [{"void": True}, {"conductivity": 0, "heat_capacity": 0}]


def around(body, **physics):
    return {
        "grid": {"cells": [31, 24]},
        "physics": {"conductivity": 1e-3} | physics,
        "materials": {"post": {"where": "hypot(x - 0.5, y - 0.5) < 0.2"} | body},
        "initial": 300,
        "time": {"end": 0.5},
    }


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize(
    "physics", [{"velocity": ["cos(3*t)", 0]}, {"velocity": [0, 1], "source": "-(u - 300)^3"}]
)
def test_a_flow_along_one_axis_turns_sideways_around_a_body(physics, body, backend):
    assert np.nanmax(np.abs(values(written(around(body, **physics), backend)) - 300)) < 1e-7


@pytest.mark.parametrize(
    "case",
    [
        *(around(body, velocity=["sin(t)", "sin(2*t)"]) for body in BODIES),
        *(
            around({}, velocity=[f"{one}*(hypot(x - 0.5, y - 0.5) > 0.2)" for one in factors])
            for factors in [
                ("1", "cos(t)"),
                ("sin(3*t)", "sin(6*t)"),
                ("(t > 0.4 and t < 0.42)", "(t > 0.45)"),
            ]
        ),
    ],
)
def test_a_flow_that_changes_its_shape_around_a_body_is_refused(case):
    assert "can change only in strength" in written(case, expect=2).result.stderr


@pytest.mark.parametrize("speed", ["-(1 - exp(-80*t))", "exp(-80*t) - 1", "if(t > 0.3 and t < 0.45, -1, 0)"])
def test_an_inlet_keeps_its_flow_however_the_factor_in_time_is_written(speed):
    case = {
        "grid": {"cells": [16, 16]},
        "physics": {"conductivity": 0.01, "velocity": [speed, 0]},
        "materials": {"step": {"where": "x < 0.3 and y < 0.5", "void": True}},
        "boundaries": {"x": {"value": 1}, "y": "insulated"},
        "initial": 1,
        "time": {"end": 0.4},
    }
    assert written(case).history[-1]["balance.x_max"] == pytest.approx(1, rel=1e-6)


def test_a_uniform_field_stays_uniform_around_a_body_of_less_enthalpy(backend):
    case = around({"conductivity": 1e-3, "heat_capacity": 3}, heat_capacity="1 + 50*(u - 300)^2")
    case |= {"flow": {"viscosity": 0.01, "initial": [1, 0]}, "time": {"steps": 10}}
    assert np.abs(values(written(case, backend)) - 300).max() < 1e-5


def test_a_flow_past_another_material_makes_no_new_minimum():
    capacity = "1 + 100*exp(-((u - 305)/0.5)^2)"
    case = {
        "grid": {"cells": [40, 2]},
        "physics": {"conductivity": 0, "heat_capacity": capacity, "velocity": [1, 0]},
        "materials": {"band": {"where": "x > 0.2 and x < 0.3", "source": 0}},
        "initial": "if(x < 0.05, 305, if(x < 0.2, 300, if(x < 0.225, 300.02, if(x < 0.35, 303, 305))))",
        "time": {"steps": 3},
        "output": {"history_every_steps": 1},
    }
    assert column(written(case), "min").min() > 300 - 1e-9
