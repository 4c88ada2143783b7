"""A field that a computed flow carries."""

import numpy as np
import pytest

from flows import LID, OPEN, read_snapshot, vortex
from harness import column, example, order_of, written

SCHEMES = ["rk3", "implicit"]


def stirred(offset, precision="double", **time):
    return {
        "grid": {"cells": [31, 29], "edges": {"x": "s - 0.05*sin(2*pi*s)"}},
        "flow": {"viscosity": 2e-3, "boundaries": LID},
        "physics": {"diffusivity": 0},
        "initial": f"{offset} + (y > 0.7)",
        "time": {"end": 5, **time},
        "output": {"history_every": 0.5},
        "compute": {"precision": precision},
    }


@pytest.mark.parametrize("scheme", SCHEMES)
def test_it_is_conserved_and_keeps_its_bounds_whatever_its_offset(scheme, backend):
    results = []
    for offset in (0, 300):
        run = written(stirred(offset, scheme=scheme, end=2), backend)
        assert np.ptp(column(run, "mean")) < 1e-12
        assert column(run, "min").min() > offset - 1e-6 and column(run, "max").max() < offset + 1 + 1e-6
        results.append(run.field() - offset)
    assert results[1] == pytest.approx(results[0], abs=1e-9)
    assert np.abs(results[0] - run.field(0) + 300).max() > 0.9


def test_single_precision_keeps_an_offset_to_its_round_off():
    run = written(stirred(300, "single"))
    assert column(run, "min").min() > 300 - 1e-3 and column(run, "max").max() < 301 + 1e-3
    assert np.ptp(column(run, "mean")) < 1e-4


def test_a_uniform_field_stays_exactly_so():
    run = written(stirred(300) | {"initial": 300})
    assert np.all(run.field() == 300)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_it_converges_at_second_order_in_a_flow_that_changes(scheme):
    """The vortex's stream function is carried along its own lines, and fades by diffusion."""
    exact = "sin(x - 0.7*t)*sin(y + 0.4*t)*exp(-2*0.1*t)"
    field = {"physics": {"diffusivity": 0.1}, "initial": exact, "exact": exact}
    errors = [
        written(vortex([n, n], scheme=scheme, dt=2 / n) | field).history[-1]["l2_error"] for n in (24, 48)
    ]
    assert order_of(errors) > 1.85 and errors[1] < 3e-3


def through_channel(inlet, field_walls, **time):
    return {
        "grid": {"cells": [24, 10], "size": [3, 1], "edges": {"y": "s^1.2"}},
        "flow": {"viscosity": 0.05, "boundaries": {"x_min": inlet, "x_max": OPEN, "y": "no_slip"}},
        "physics": {"conductivity": 0.1, "heat_capacity": 4, "source": "y", "decay": 0.01},
        "initial": 300,
        "boundaries": field_walls,
        "time": time,
    }


def balance_rates(row):
    return sum(
        value for name, value in row.items() if name.startswith("balance.") and name != "balance.stored"
    )


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("inlet", [{"value": "310 + y"}, {"total_flux": 1300}])
def test_the_balance_closes_at_the_steady_state(scheme, inlet):
    walls = {"x_min": inlet, "y_min": {"transfer": 2, "ambient": 290}, "y_max": {"flux": 5}}
    case = through_channel({"velocity": ["6*y*(1 - y)", 0]}, walls, scheme=scheme, end=500, until_steady=1e-6)
    run = written(case)
    last = run.history[-1]
    assert run.summary["stop_reason"] == "steady"
    assert balance_rates(last) == pytest.approx(0, abs=1e-4)
    assert last["balance.x_min"] == pytest.approx(
        inlet.get("total_flux", 4 * 310.5), rel=1e-2 if "value" in inlet else 1e-12
    )


def test_the_balance_follows_a_flow_that_turns_around():
    walls = {"x_min": {"value": 310}, "x_max": {"value": 290}}
    case = through_channel({"velocity": ["cos(2*t)", 0]}, walls, end=3, dt=0.005)
    run = written(case | {"output": {"history_every_steps": 1}})
    rates = np.array([balance_rates(row) for row in run.history])
    gained = np.cumsum(rates[1:] + rates[:-1]) * 0.005 / 2
    stored = column(run, "balance.stored")
    assert stored[1:] - stored[0] == pytest.approx(gained, abs=1e-3 * np.ptp(stored))
    assert column(run, "min").min() < 291 and column(run, "max").max() > 309


def test_an_outlet_with_a_value_gives_it_only_to_backflow():
    walls = {"x_min": {"value": 1}, "x_max": {"value": 5}}
    case = through_channel({"velocity": ["1 - 2*(t > 4)", 0]}, walls, end=4.5)
    case |= {"physics": {"diffusivity": 0}, "initial": 1, "output": {"every": 4}}
    run = written(case)
    assert run.field(1) == pytest.approx(1, abs=1e-12)
    assert run.field()[5, -1] == pytest.approx(5, abs=0.02) and run.field().max() < 5 + 1e-6


def test_with_implicit_steps_diffusion_does_not_limit_the_step():
    case = stirred(300, scheme="implicit", end=1) | {"physics": {"diffusivity": 1e4}}
    run = written(case)
    assert run.summary["steps"] < 250
    assert run.field() == pytest.approx(run.history[0]["mean"], abs=1e-6)


def test_the_walls_of_the_duct_warm_its_fluid_as_conduction_would():
    run = example("heated_duct", {"constants.n": 24})
    odd = np.arange(1, 40, 2)
    slab = np.sum(4 / (np.pi * odd) * np.sin(odd * np.pi / 2) * np.exp(-((odd * np.pi) ** 2) * 0.002 * 40))
    assert run.history[-1]["middle"] == pytest.approx(320 - 20 * slab**2, abs=0.03)
    assert set(read_snapshot(run, 1)) >= {"u", "vx", "vy", "vz", "p"}


def at_rest(cells, field, **time):
    return {
        "grid": {"cells": cells},
        "flow": {"viscosity": 1e-6, "boundaries": {"y": "no_slip"}},
        "time": time,
    } | field


def test_implicit_steps_follow_a_wall_that_is_far_quicker_than_the_flow():
    depth = np.sqrt(0.01 / np.pi)
    field = {
        "physics": {"diffusivity": 0.01},
        "initial": 0,
        "boundaries": {"y_min": {"value": "sin(2*pi*t)"}},
    }
    case = at_rest([2, 128], field, scheme="implicit", end=10.25) | {"output": {"probes": {"a": [0.5, 0.05]}}}
    assert written(case).history[-1]["a"] == pytest.approx(
        np.exp(-0.05 / depth) * np.cos(0.05 / depth), rel=0.01
    )


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("decay", [10, -10])
def test_the_automatic_step_follows_decay_in_a_fluid_at_rest(scheme, decay):
    run = written(at_rest([4, 4], {"physics": {"decay": decay}, "initial": 1}, scheme=scheme, end=0.3))
    assert run.history[-1]["mean"] == pytest.approx(np.exp(-0.3 * decay), rel=0.01)


def test_implicit_steps_do_not_overshoot_a_wall_that_switches_late():
    field = {"physics": {"diffusivity": 1}, "initial": 300, "boundaries": {"y": {"value": "300 + (t > 10)"}}}
    run = written(at_rest([2, 24], field, scheme="implicit", end=12) | {"output": {"history_every": 0.25}})
    assert column(run, "max").max() == pytest.approx(301, abs=1e-4)


@pytest.mark.parametrize("cells", [[1, 12], [12, 12, 1], [1, 12, 12]])
def test_a_periodic_axis_may_have_one_cell(cells):
    field = {"physics": {"diffusivity": 0.1}, "initial": "cos(pi*y)", "exact": "cos(pi*y)*exp(-0.1*pi^2*t)"}
    assert written(at_rest(cells, field, end=0.5)).history[-1]["max_error"] < 3e-3


def test_a_long_run_at_an_offset_warns_of_rounding_in_single_precision():
    for offset, warns in [(0, False), (30000, True)]:
        assert ("rounding may have shifted" in written(stirred(offset, "single")).result.stderr) == warns


def test_a_value_at_an_open_end_is_not_taken_for_idle():
    flow = {"viscosity": 0.1, "boundaries": {"x_min": OPEN, "x_max": {"velocity": [1, 0]}}}
    field = {"physics": {"diffusivity": 0}, "initial": 0, "boundaries": {"x_min": {"value": 1}}}
    run = written({"grid": {"cells": [16, 2]}, "flow": flow, "time": {"end": 0.25}} | field)
    assert run.history[-1]["mean"] == pytest.approx(0.25, rel=1e-3) and not run.result.stderr


@pytest.mark.parametrize("diffusivity", [1, "1 + 1e-9*u"])
def test_a_run_of_counted_steps_is_not_steady_before_its_wall_has_changed(diffusivity):
    case = {
        "grid": {"cells": [16, 16]},
        "flow": {"viscosity": 0.01, "boundaries": {"default": "no_slip"}},
        "physics": {"diffusivity": diffusivity},
        "boundaries": {"x_min": {"value": "if(t < 2, 300, 301)"}},
        "initial": 300,
        "time": {"dt": 0.01, "steps": 1000, "until_steady": 1e-4},
    }
    run = written(case)
    assert run.summary["stop_reason"] == "steady"
    assert run.field() == pytest.approx(301, abs=2e-4)
